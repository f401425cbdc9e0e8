"""task.toml, instruction.md, environment/, tests/ and solution/ to a task."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from trialbox.core.documents import read_document, read_text, validate
from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.core.reference import Reference
from trialbox.core.task import System, Task
from trialbox.core.tree import Entry, Tree, file_of, overlay, read_tree, tree_digest
from trialbox.tasks.assembling import TaskFile, assemble, refuse_links
from trialbox.tasks.harbor.config import Config
from trialbox.tasks.harbor.refusals import unsupported

_DOCKERFILE, _IGNORE = "environment/Dockerfile", ".harborignore"
_CANARY = re.compile(r"\A([ \t]*(<!--.*canary.*-->|#.*canary.*)[ \t]*(\n|\Z))+([ \t]*\n)*", re.IGNORECASE)


class HarborFormat:
    def claims(self, folder: Path) -> bool:
        names = set(os.listdir(folder))
        if not names.isdisjoint(("prompt.md", "task.yaml")):
            return False
        if "instruction.md" in names:
            return "task.toml" in names or (folder / "tests/test.sh").exists()
        return "task.toml" in names and not names.isdisjoint(("steps", "environment"))

    def load(self, folder: Path, task_id: str) -> Task:
        refuse_links(folder, ("instruction.md", "environment", "tests", "solution"))
        table = read_document(path := folder / "task.toml")
        if lacking := list(unsupported(folder, table)):
            raise InputError(
                f"task {task_id} needs what trialbox does not support: {'; '.join(lacking)}. "
                f"Leave it out with --task '!{task_id}'."
            )
        config = validate(Config, table, path)
        prompt = _CANARY.sub("", read_text(folder / "instruction.md"))
        if not prompt.strip():
            raise InputError(f"{folder / 'instruction.md'}: it is empty. Write what the agent is to do.")
        has_dockerfile = (folder / _DOCKERFILE).is_file()
        if not has_dockerfile and not config.environment.docker_image:
            raise InputError(f"{folder}: it has neither {_DOCKERFILE} nor environment.docker_image. Add one.")
        tests, solution = _scripts(folder / "tests", "test.sh"), _scripts(folder / "solution", "solve.sh")
        if "test.sh" not in tests:
            raise InputError(f"{folder}: it has no tests/test.sh, so nothing can be graded. Add one.")
        workspace = {} if has_dockerfile else read_tree(folder / "environment")
        file = validate(TaskFile, _as_native(config), path)
        task = assemble(path, file, prompt, [workspace, tests, {}], [], task_id, "harbor")
        system = System(agent_user=config.agent.user, grader_user=config.verifier.user, env=config.environment.env)
        reference = _reference(solution, config) if "solve.sh" in solution else None
        digest = digest_of(task.ref.digest, system, tree_digest(solution), config.solution.env)
        return replace(
            task,
            ref=task.ref.model_copy(update={"digest": digest}),
            build_context=_unignored(task.build_context),
            reference=reference,
            system=system,
        )


def _as_native(config: Config) -> dict[str, Any]:
    given, difficulty = config.environment, config.metadata.get("difficulty")
    source = {"image": given.docker_image} if given.docker_image else {"dockerfile": _DOCKERFILE}
    limits = {
        "seconds": config.agent.timeout_sec,
        "cpus": given.cpus,
        "memory_mb": given.megabytes("memory"),
        "workspace_mb": given.megabytes("storage"),
    }
    servers = {re.sub(r"[\W_]", "-", one.name): {"command": (one.command, *one.args)} for one in given.mcp_servers}
    return {
        "difficulty": None if difficulty is None else str(difficulty),
        "graders": [{"kind": "reward", "time_limit": config.verifier.timeout_sec or 600.0, "env": config.verifier.env}],
        "environment": {**source, "workdir": given.workdir or "."},
        "limits": {name: value for name, value in limits.items() if value},
        "mcp_servers": servers,
    }


def _reference(solution: Tree, config: Config) -> Reference:
    env = {"DEBIAN_FRONTEND": "noninteractive", **config.solution.env}
    return Reference(script=read_text(Path(__file__).with_name("solve.sh")), files=solution, env=env)


def _scripts(folder: Path, main: str) -> Tree:
    """A checkout on Windows gives every line of a script a CR, and no file its executable bit."""
    tree = dict(_selected(read_tree(folder)))
    has_cr = main in tree and b"\r\n" in tree[main].read()  # If not, a script that has them is a test's data.
    for path, entry in tree.items():
        if entry.kind == "file" and path.endswith(".sh"):
            text = entry.read().removeprefix(b"\xef\xbb\xbf") if has_cr or path == main else entry.read()
            is_converted = has_cr and text.count(b"\r\n") == text.count(b"\n")
            tree[path] = file_of(text.replace(b"\r\n", b"\n") if is_converted else text, executable=True)
    return tree


def _selected(tree: Tree) -> Tree:
    """Less each .harborignore and what it names. The nearest one that has a rule for a path decides."""
    files = {path.removesuffix(_IGNORE): entry for path, entry in tree.items() if path.rpartition("/")[2] == _IGNORE}
    if not files:
        return tree
    from pathspec import GitIgnoreSpec

    rules = {place: GitIgnoreSpec.from_lines(_lines(entry)) for place, entry in sorted(files.items(), reverse=True)}
    kept: dict[str, Entry] = {}
    for path, entry in sorted(tree.items()):
        (parent, _, name), whole = path.rpartition("/"), path + "/" * (entry.kind == "dir")
        verdicts = (rules[place].check_file(whole[len(place) :]).include for place in rules if path.startswith(place))
        is_ignored = next((verdict for verdict in verdicts if verdict is not None), False)
        if (not parent or parent in kept) and name != _IGNORE and not is_ignored:
            kept[path] = entry
    return kept


def _lines(entry: Entry) -> list[str]:
    return entry.read().decode("utf-8-sig", errors="replace").splitlines()


def _unignored(context: Tree) -> Tree:
    """It is Docker's client, and not its engine, that heeds .dockerignore."""
    if ".dockerignore" not in context:
        return context
    from docker.utils.build import PatternMatcher

    lines = map(str.strip, _lines(context[".dockerignore"]))
    is_ignored = PatternMatcher([*(line for line in lines if line[:1] not in ("", "#")), "!Dockerfile"]).matches
    return overlay({path: entry for path, entry in context.items() if not is_ignored(path)})
