"""The two ways in which trialbox fails: bad input before a run, and a fault during one."""

import errno
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Literal, TypeVar

Owner = Literal["task", "sandbox", "provider", "grader", "runner"]
Code = Literal[
    "agent_unable",
    "bad_agent",
    "bad_run",
    "bad_setting",
    "bad_task",
    "busy",
    "cannot_prepare",
    "changed",
    "disk_full",
    "key_refused",
    "model_error",
    "needs_model",
    "no_key",
    "no_price",
    "no_sandbox",
    "no_tasks",
    "not_comparable",
    "unknown_model",
    "unreachable",
    "other",
]
"""The kinds of bad input that the app explains in its user's language."""
Item = TypeVar("Item")
Result = TypeVar("Result")


def whole(text: str) -> str:
    """Without half characters, which JSON lets an agent or a server send, and no file can hold."""
    return text.encode(errors="replace").decode()


class InputError(Exception):
    """Something the user must change. The message names the cause and the fix; the exit status is 2."""

    def __init__(self, message: str, code: Code = "other") -> None:
        super().__init__(message)
        self.code: Code = code


@contextmanager
def coded(code: Code) -> Iterator[None]:
    """Gives a code to the bad input of a block or a function, where it has none."""
    try:
        yield
    except InputError as error:
        error.code = code if error.code == "other" else error.code
        raise


class FaultError(Exception):
    """A trial went wrong through no doing of the agent, so it has no score."""

    def __init__(self, owner: Owner, message: str, may_pass: bool = False) -> None:
        """A fault that may pass is retried: a provider's outage, or a sandbox that did not start."""
        super().__init__(whole(message))
        self.owner: Owner = owner
        self.may_pass = may_pass


class RefusedError(FaultError):
    """A working sandbox could not do what it was asked, such as hold some files or find a program."""

    def __init__(self, message: str) -> None:
        super().__init__("sandbox", message)


class SandboxDiedError(FaultError):
    """It is not retried unless the sandbox never answered: what an agent may have caused must earn no other try."""

    def __init__(self, message: str, may_pass: bool = False) -> None:
        super().__init__("sandbox", message, may_pass)


class OutOfMemoryError(FaultError):
    """The whole sandbox died of its memory limit. If untrusted code was running, that is its doing and no fault."""

    def __init__(self) -> None:
        super().__init__("sandbox", "the sandbox ran out of memory")


class JudgeRefusalError(FaultError):
    """A judge will not take what it was to be shown."""

    def __init__(self, message: str) -> None:
        super().__init__("grader", message)


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def code_of(error: BaseException) -> Code:
    return error.code if isinstance(error, InputError) else "disk_full" if is_disk_full(error) else "other"


def nearest(word: str, choices: Iterable[str], likeness: float = 0.6) -> str:
    """A sentence that offers the nearest choice, or nothing if none is near."""
    known = list(choices)
    found = get_close_matches(word, known, 1, likeness) or get_close_matches(word.lower(), known, 1, likeness)
    return "".join(f"Did you mean {near!r}?" for near in found)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else all of them."""
    known = sorted(choices)
    return nearest(word, known) or f"Choose from: {', '.join(known[:30])}{', ...' if len(known) > 30 else '.'}"


class Problems:
    """Gathers the bad input of each `with` block, so that all is reported at once."""

    def __init__(self) -> None:
        self._found: list[InputError] = []

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        if isinstance(error, InputError):
            self._found.append(error)
        return isinstance(error, InputError)

    def add(self, message: str) -> None:
        self._found.append(InputError(message))

    def raise_any(self, prefix: str = "") -> None:
        if self._found:
            raise InputError("\n".join(dict.fromkeys(f"{prefix}{error}" for error in self._found)), self._found[0].code)


def check_each(check: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map over the items, reporting every bad one at once."""
    results, problems = [], Problems()
    for item in items:
        with problems:
            results.append(check(item))
    problems.raise_any()
    return results
