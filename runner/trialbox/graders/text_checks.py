"""What a text must be, whether it is a file or a command's output."""

import re
from os.path import commonprefix

from pydantic import model_validator

from trialbox.core.grading import Grader
from trialbox.core.task import Task
from trialbox.graders.keys import Regex, RelativePath, Texts, allow_one
from trialbox.graders.reading import as_text, hidden_text
from trialbox.graders.searching import Searcher
from trialbox.graders.verdict import UnmetError, quoted

TEXT_KEYS = ("equals", "equals_file", "contains", "not_contains", "regex")


class TextChecks(Grader):
    equals: str | None = None
    equals_file: RelativePath | None = None
    contains: Texts = ()
    not_contains: Texts = ()
    regex: Regex | None = None

    @model_validator(mode="after")
    def _one_expected_text(self) -> "TextChecks":
        allow_one(self, "equals", "equals_file")
        return self

    def check(self, task: Task) -> None:
        self.expected_text(task)

    def expected_text(self, task: Task) -> str | None:
        if self.equals_file:
            return hidden_text(task, self.equals_file)
        return None if self.equals is None else as_text(self.equals.encode())

    def verify_text(self, task: Task, name: str, text: str) -> None:
        if (expected := self.expected_text(task)) is not None:
            require_equal(name, text, expected)
        lines = f"{text}\n"
        for part in (*self.contains, *self.not_contains):
            if (is_there := part.replace("\r\n", "\n") in lines) and part in self.not_contains:
                raise UnmetError(f"{name} contains {quoted(part)}")
            if not is_there and part in self.contains:
                raise UnmetError(f"{name} does not contain {quoted(part)}: it is {quoted(text)}")
        # A last newline would give `^$` an empty line to match, so only a pattern that spells one gets it.
        forms = (text, lines) if re.search(r"\n|\\n", self.regex or "") else (text,)
        if self.regex and all(Searcher().find(self.regex, form) is None for form in forms):
            raise UnmetError(f"{name} does not match {quoted(self.regex)}: it is {quoted(text)}")


def require_equal(name: str, text: str, expected: str) -> None:
    if text != expected:
        same = len(commonprefix([text, expected]))  # noqa: RUF071
        start, line = max(text.rfind("\n", 0, same) + 1, same - 40), text.count("\n", 0, same) + 1
        got, wanted = (quoted(each[start:], 80) for each in (text, expected))
        raise UnmetError(f"{name} differs at line {line}: {got}, expected {wanted}")
