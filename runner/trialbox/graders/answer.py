"""The `answer` grader: the agent's final message."""

from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field, StrictFloat, StrictInt, model_validator

from trialbox.core.errors import InputError
from trialbox.core.grading import Evidence
from trialbox.core.task import Task
from trialbox.graders.candidates import NUMBER, Candidates, letters, value_of
from trialbox.graders.keys import Margin, RelativePath, Texts, allow_one, given, require_any
from trialbox.graders.phrases import Phrases, normal
from trialbox.graders.reading import hidden_text
from trialbox.graders.statements import Message
from trialbox.graders.verdict import HostGrader, UnmetError, listed, quoted

MAX_MESSAGE = 100_000
_KINDS = ("equals", "equals_file", "number", "choice")
Label = Annotated[str, Field(pattern="^[A-Za-z]$")]


class AnswerGrader(HostGrader):
    kind: Literal["answer"]
    equals: Texts = ()
    """Any of these."""
    equals_file: RelativePath | None = None
    number: StrictInt | StrictFloat | None = None
    tolerance: Margin = 0.0
    relative_tolerance: Margin = 0.0
    choice: Label | None = None
    choices: tuple[Label, ...] = tuple("ABCDEFGH")

    @model_validator(mode="after")
    def _one_kind(self) -> "AnswerGrader":
        require_any(self, *_KINDS)
        allow_one(self, *_KINDS)
        for owner, keys in (("number", ("tolerance", "relative_tolerance")), ("choice", ("choices",))):
            if (stray := given(self, *keys)) and not given(self, owner):
                raise ValueError(f"{stray[0]} goes with {owner}")
        if self.choice and (len(self.choices) < 2 or self.choice.upper() not in map(str.upper, self.choices)):
            raise ValueError(f"choices must list {self.choice!r} and the other options")
        return self

    def check(self, task: Task) -> None:
        if "" in self._accepted(task):
            raise InputError("the expected answer is empty.")

    def _accepted(self, task: Task) -> list[str]:
        return list(map(normal, [hidden_text(task, self.equals_file)] if self.equals_file else self.equals))

    def verify(self, evidence: Evidence) -> str:
        if not (text := evidence.conduct().answer).strip():
            raise UnmetError("there is no final message")
        if len(text) > MAX_MESSAGE:
            raise UnmetError(f"the final message is longer than {MAX_MESSAGE:,} characters")
        message = Message(text)
        if self.number is not None:
            offers, expected = self._numbers(message, evidence.task.prompt), str(self.number)
        elif self.choice:
            found, expected = Candidates(message, letters(self.choices)).offered(lambda _: False), self.choice.upper()
            offers = {letter[0].upper(): letter[0].upper() == expected for letter in found}
        else:
            accepted = self._accepted(evidence.task)
            offers, expected = {offer: offer in accepted for offer in Phrases(message, accepted).offered()}, accepted[0]
        if not offers:
            raise UnmetError(f"the final message states no answer: {quoted(text)}")
        if not any(offers.values()):
            raise UnmetError(f"the answer is {listed(list(offers))}, expected {quoted(expected)}")
        if not all(offers.values()):
            raise UnmetError(f"the final message does not settle on one answer: {listed(list(offers))}")
        return f"the answer is {listed(list(offers))}"

    def _numbers(self, message: Message, prompt: str) -> dict[str, bool]:
        target, absolute, relative = (Fraction(str(n)) for n in (self.number, self.tolerance, self.relative_tolerance))
        margin, asked = max(absolute, relative * abs(target)), set(map(value_of, NUMBER.finditer(prompt)))
        if any(abs(value - target) <= margin for value in asked):  # The prompt may list the candidates.
            asked.clear()
        found = Candidates(message, NUMBER).offered(lambda number: value_of(number) in asked)
        return {number[0]: abs(value_of(number) - target) <= margin for number in found}
