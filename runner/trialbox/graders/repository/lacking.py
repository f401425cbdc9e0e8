"""Tells a package that the environment lacks from a module that the agent is to write."""

import re
from collections.abc import Iterable

from trialbox.core.task import Task
from trialbox.graders.dependencies import dependencies
from trialbox.graders.manifests import canonical

_NO_MODULE = re.compile(r"(?m)^(?:E +)?ModuleNotFoundError: No module named '(\w+)'")
_HEADING = re.compile(r"(?m)^(?:_+ (?:ERROR at \w+ of )?(\S*\w.*?) _+|(?:ERROR|FAIL): (\w+) \(.*|=+ .* =+)$")


def failures_of(tests: Iterable[str], output: str) -> str:
    """What pytest or unittest printed of these tests. Another may lack a package and do no harm."""
    ends = {re.split(r"::|\.", name.partition("[")[0])[-1] for name in tests}
    parts = _HEADING.split(output)
    sections = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    return "".join(
        said for one, other, said in sections if (one or other or "").partition("[")[0].rpartition(".")[2] in ends
    )


def lacking_module(task: Task, output: str, may_be_added: bool) -> str | None:
    """`output` is the untouched workspace's. Without the module every agent would fail, however good its work."""
    own = {path.rpartition("/")[2].removesuffix(".py") for path in task.workspace}
    if not (missing := sorted(set(_NO_MODULE.findall(output)) - own)):
        return None
    declared = dependencies(task.workspace, task.workspace, task.workspace)
    for name in missing:
        may_be_work = may_be_added or re.search(rf"(?i)(?<![a-z]){name}(?![a-z])", task.prompt)
        if ("pip", canonical(name)) in declared or not may_be_work:
            return str(name)
    return None
