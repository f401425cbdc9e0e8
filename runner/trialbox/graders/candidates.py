"""The numbers or option letters that a message offers as its answer. A hedge offers several."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from fractions import Fraction

from trialbox.graders.statements import ALSO, DOUBT, Message, Span

_GROUPING = ",_\u2009\u202f"
NUMBER = re.compile(
    r"(?<![\w.])(?<![A-Za-z]-)(?P<sign>[-+\u2212\u2013])?(?:\\?[$€£])?"
    rf"(?P<digits>(?:\d{{1,3}}(?:[{_GROUPING}]\d{{3}}){{1,30}}|\d{{1,100}})(?:\.\d{{1,100}})?|\.\d{{1,100}})"
    r"(?:(?:[eE]| {0,3}(?:[x\u00d7 ]|\\times) {0,3}10\^ ?)(?P<power>[-+\u2212]?\d{1,3})|/(?P<below>[1-9]\d{0,99}))?"
    r"(?!\.?\d)"
)
_JOINER = re.compile(
    r"[ $]*(?:[,;/|&~\u2013-][ $(]*)?"
    r"|[^\s,.;]*(?: +\w+)?[ ,;($]*\b(?:or|and/or|vs\.?)(?: +\w+){0,2}[ ($]+"
    r"|[ ,)$]*(?:and|to)(?: option)?[ ($]+|\)[ ,/]*\(|\), *| \w+, *",
    re.I,
)
_FILLER = r"it|it's|that|that's|is|be|was|the|answer|option|no|even|also|just|rather|really|about|around|should|I|mean"
_ALSO = re.compile(ALSO, re.I)
_DOUBTED = re.compile(rf"(?:\b(?:{DOUBT})|[.!?\n(,] *or)\b[ ,:]*(?:(?:{_FILLER}),? +){{0,6}}[ ($]*$", re.I)
_SUM = re.compile(r"[\d\s.,+/()^x\u00d7\u00f7\u2212-]*(?:\\(?:times|cdot)[\d\s.,+/()^-]*)*[=\u2248][ $]*")


def value_of(number: re.Match[str]) -> Fraction:
    size = Fraction(re.sub(f"[{_GROUPING}]", "", number["digits"])) / int(number["below"] or 1)
    size *= Fraction(10) ** int((number["power"] or "0").replace("\u2212", "-"))
    return size if number["sign"] in (None, "+") else -size


def letters(labels: Sequence[str]) -> re.Pattern[str]:
    """The article "a" and the pronoun "I" are no options, and a small letter is one only where it cannot be a word."""
    options = "|".join(re.escape(label.upper()) for label in labels)
    goes_on = r" (?!(?:or|and|is|was|because|since|as|seems|looks|but|vs)\b)[a-z]"
    return re.compile(
        rf"(?<![\w'.])(?:(?:(?<=ption )|(?<=hoice )|(?![AI]{goes_on}))(?:{options})"
        rf"|(?:{options.lower()})(?= *(?:[).,/<\n]|$|or\b|and\b)))(?![\w'+#]|\.\w)"
    )


class Candidates:
    def __init__(self, message: Message, pattern: re.Pattern[str]) -> None:
        self._message, self._text = message, message.plain
        self._all = [found for found in pattern.finditer(self._text) if not message.is_denied(*found.span())]
        self._starts = [found.start() for found in self._all]

    def offered(self, is_given: Callable[[re.Match[str]], bool]) -> list[re.Match[str]]:
        """What the question itself gave, such as the 6 of "6 times 7", is no answer unless it is stated as one."""
        chosen = self._stated() or [index for index, found in enumerate(self._all) if not is_given(found)]
        indexes = set(chosen)
        for step in (1, -1):
            for start in chosen:
                index = start
                while index + step not in indexes and self._are_listed(min(index, index + step)):
                    indexes.add(index := index + step)
        for index in range(min(chosen, default=len(self._all)), len(self._all)):
            start, end = self._all[index].span()
            if _DOUBTED.search(self._text, max(0, start - 80), start) or _ALSO.match(self._text, end):
                indexes.add(index)
        return [self._all[index] for index in sorted(indexes)]

    def _stated(self) -> list[int]:
        for spans in self._message.statements():
            if leads := [self._lead(within) for span in spans if (within := self._within(span))]:
                return leads
        ends = self._message.ends()
        return [within[0] for span in ends if (within := self._within(span)) and self._is_alone(within[0], span)]

    def _within(self, span: Span) -> range:
        return range(bisect_left(self._starts, span[0]), bisect_left(self._starts, span[1]))

    def _lead(self, within: range) -> int:
        """The first, or the result if the first begins a sum."""
        lead = within[0]
        for index in within[1:]:
            if _SUM.fullmatch(self._text, self._all[lead].end(), self._starts[index]):
                lead = index
        return lead

    def _is_alone(self, index: int, span: Span) -> bool:
        found = self._all[index]
        is_label = re.match(r"[).:] +\w", self._text[found.end() : span[1]]) and found[0].isalpha()
        return not re.search(
            r"\w", self._text[span[0] : found.start()] + ("" if is_label else self._text[found.end() : span[1]])
        )

    def _are_listed(self, index: int) -> bool:
        """Whether one and the next are items of a list, on a line or down the page."""
        if not 0 <= index < len(self._all) - 1:
            return False
        first, second = self._all[index : index + 2]
        gap = self._text[first.end() : second.start()]
        if "\n" not in gap:
            gap, rest = re.sub(" +", " ", gap), self._text[second.end() : second.end() + 20]
            explains = gap in (", and ", " - ", " \u2013 ") and re.match(r" +(?!or\b)\w", rest)  # "42 - 30 in a.py"
            return len(gap) < 80 and not explains and bool(_JOINER.fullmatch(gap))
        line_start = self._text.rfind("\n", 0, first.start()) + 1
        is_item = not re.search(r"\w", self._text[line_start : first.start()])
        next_line, bare = r"[^\n]*\n[^\w\n]*", re.compile(r"[^\w\n]*$", re.M).match(self._text, second.end())
        return bool((is_item and re.fullmatch(next_line, gap)) or (bare and not re.search(r"\w", gap)))
