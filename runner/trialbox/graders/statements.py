"""Finds where a message, as models write them, states its answer."""

import re
from collections.abc import Iterator

Span = tuple[int, int]
DOUBT = (
    r"maybe|perhaps|possibly|alternatively|otherwise|(?:could|might|may)(?: \w+){0,2} be"
    r"|(?:actually|wait)(?=,)|correction"
)
ALSO = r"[ )]*(?:\?|(?:is|seems|would be) (?:also|equally) (?:possible|plausible|likely|correct|right|valid)\b)"
"""What comes before a second guess, and what comes after one."""
_MARKUP = re.compile(
    r"^ *```\w* *$|[*`{}]|\\(?:boxed|text|textbf|mathbf|mathrm)\b|\\[()\[\]]|(?<!\w)_+|(?<!_)_+(?!\w)", re.M
)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]{0,200}\}){1,400})\}|<answer>(.{1,400}?)</answer>", re.S | re.I)
_LABEL = (
    r"\b(?:{}) {{0,9}}(?:(?:(?:to|for) [^\n.:]{{1,80}}? )?(?:is|was|(?:would|should|must) be)\b(?: {{0,9}}:)?|[:=\n])"
)
_FINAL = re.compile(_LABEL.format("final answer"), re.I)
_ANSWER = re.compile(_LABEL.format("(?<!wrong )answer|(?:correct|right|best) (?:option|choice|one)"), re.I)
_WEAK = re.compile(_LABEL.format("result|total") + r"|\bI(?:'d| would)? (?:choose|pick|select|go with)\b", re.I)
_IS_CORRECT = re.compile(
    r"(?<!\S)(?<!the )(?!(?:it|this|that|which) )(\S{1,40}) {1,9}is (?:the )?(?:correct|right|answer)\b", re.I
)
_BOLD = re.compile(r"\*\*([^\n]{1,400}?)\*\*")
_CODE = re.compile(r"```\w*\n([^`]{1,400})```|`([^`\n]{1,400})`")
_SENTENCE = re.compile(r"\s{0,200}([^\n]{0,400}?(?:[.!?](?=\s)|$)|[^\n]{400})", re.M)


class Message:
    def __init__(self, text: str) -> None:
        text = text.replace("\r\n", "\n").replace("{,}", ",").replace("\u2019", "'").strip("\ufeff \t\n")
        self.raw = re.sub(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"\1/\2", text)
        self.plain = _MARKUP.sub(lambda markup: " " * len(markup[0]), self.raw)
        """With spaces for Markdown and LaTeX, so that a place in one is the same place in the other."""

    def statements(self) -> Iterator[list[Span]]:
        """Groups of places, the most explicit first. The first group that holds an answer is the one that counts."""
        yield [*_groups(_BOXED, self.raw), *self._after(_FINAL)]
        yield [*self._after(_ANSWER), *_groups(_IS_CORRECT, self.plain)]
        yield _groups(_BOLD, self.raw)
        yield self._after(_WEAK)

    def ends(self) -> list[Span]:
        """The first and the last line, which are the answer if they hold nothing else."""
        return [(0, len(self.raw.partition("\n")[0])), (self.raw.rfind("\n") + 1, len(self.raw))]

    def code(self) -> list[Span]:
        spans = _groups(_CODE, self.raw)
        return [span for span in spans if self.raw.endswith((" is `", " was `"), 0, span[0])] or spans

    def _after(self, label: re.Pattern[str]) -> list[Span]:
        sentences = (_SENTENCE.match(self.plain, found.end()) for found in label.finditer(self.plain))
        return [(sentence.start(), sentence.end()) for sentence in sentences if sentence]

    def is_denied(self, start: int, end: int) -> bool:
        """As in "it is not 41", "more than 41" and "B is wrong"."""
        clause = re.split(r"[,;:\n]|[.!?]\s|\b(?:but|so)\b", self.plain[max(0, start - 80) : start])[-1]
        before = r"(\b(not|cannot|never|neither|nor|unable|unsure)\b|n't\b)"
        before += r"|(\b(than|except|least|most|instead of)|[<>≠≤≥]|!=) *$"
        after = r"[ )]*(?:(?:is|was) (?:wrong|incorrect|not (?:the|it|right|correct))|isn't|or (?:more|less|fewer))\b"
        # In "the one that does not compile is B", it is not B that is denied.
        clause = re.sub(r"(?i)^.*<answer>|[-=]>|^ *>|\b(that|which|who|where)\b.* (is|are|was)\b", "", clause)
        return bool(re.search(before, clause, re.I) or re.match(after, self.plain[end : end + 40], re.I))


def _groups(pattern: re.Pattern[str], text: str) -> list[Span]:
    return [found.span(found.lastindex or 0) for found in pattern.finditer(text)]
