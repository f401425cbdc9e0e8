"""Says which requirement each test is for. The platform has no rule for this, and it changes no score."""

import re
from collections.abc import Iterable, Sequence

from trialbox.core.ordering import natural
from trialbox.core.requirements import Node
from trialbox.core.web import RequirementResult, WebTest

_NUMBERED = re.compile(r"[A-Za-z]+-\d+(?:[.-]\d+)*")


def _plain(name: str) -> str:
    """Files write REQ-1.2 as REQ-1-2 too."""
    return name.replace("-", ".")


def _claim(test: WebTest, ids: Iterable[str]) -> str | None:
    """The id that its title begins with, or else a group around it, its file or a folder. It may be no node's."""
    path, _, titles = test.id.partition("::")
    for text in (test.name, *reversed(titles.split(" > ")[:-1]), *reversed(path.split("/"))):
        found = [name for name in ids if re.match(rf"{re.escape(_plain(name))}(?![^\W_])", _plain(text))]
        found += [match[0] for match in [_NUMBERED.match(text)] if match and _is_like(match[0], ids)]
        if found:
            return max(found, key=len)
    return None


def _is_like(claim: str, ids: Iterable[str]) -> bool:
    """UTF-8 at the start of a title is no id."""
    return any(name.partition("-")[0] == claim.partition("-")[0] for name in ids)


def with_requirements(tests: Sequence[WebTest], root: Node) -> tuple[list[WebTest], bool]:
    """By id; else in order, if no id fits and the counts agree; else by the id above. And whether it was in order."""
    ids, leaves = [node.id for node in root.walk()], [node.id for node in root.leaves()]
    claims = [_claim(test, ids) for test in tests]
    named = sorted({_plain(claim) for claim in claims if claim}, key=natural)
    known = {_plain(name): name for name in ids}
    in_order = len(named) == len(leaves) and known.keys().isdisjoint(named)
    known |= dict(zip(named, leaves, strict=True)) if in_order else {}

    def owner(claim: str) -> str | None:
        if claim in ids:
            return claim
        claim = _plain(claim)
        while claim and claim not in known:
            claim = claim.rpartition(".")[0]
        return known.get(claim)

    pairs = zip(tests, claims, strict=True)
    return [test.model_copy(update={"requirement": claim and owner(claim)}) for test, claim in pairs], in_order


def by_requirement(tests: Sequence[WebTest], root: Node) -> tuple[RequirementResult, ...]:
    """Every leaf, and each folder that has tests of its own."""
    results = []
    for node in root.walk():
        own = [test.passed for test in tests if test.requirement == node.id]
        if own or not node.children:
            results.append(
                RequirementResult(
                    id=node.id,
                    name=node.name,
                    status="untested" if not own else "passed" if all(own) else "failed",
                    passed=sum(own),
                    total=len(own),
                )
            )
    return tuple(results)
