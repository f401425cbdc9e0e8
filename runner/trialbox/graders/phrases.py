"""The words that a message offers as its answer. Any text could be one, so it is known only by where it stands."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from trialbox.graders.statements import ALSO, DOUBT, Message, Span

_WRAPPER = re.compile(
    r"```(?:\w*\n)?(.*)```|\\(?:boxed|text)\{(.*)\}|\\\((.*)\\\)|\u201c(.*)\u201d|([*`'\"$])(.*)\5", re.S
)
_EXPLANATION = re.compile(r",? (?:because|since)\b|, (?:as|which|not)\b| \(| \u2013 |\u2014")
_ELSEWHERE = re.compile(r"(?:in|below|above|saved|written|stored|shown)\b|.*:$|$", re.I)
_HEDGE = re.compile(
    rf"(?:^\W*|[(,\u2014] *)or\b|\b(?:{DOUBT})(?:,? +[\w']+){{1,3}} *(?:[.,;)?\n]|$)|\w(?!\?){ALSO}", re.I
)
_GOES_ON = re.compile(r"[ $]*(?:[/|]|(?:, *)?(?:or|and)\b|, *\w+ *(?:[,.]|$|or\b))")
_PLAIN_SENTENCE = re.compile(
    r"(?:(?!\b(?:or|if|either|whether)\b|[.!?] )[^\n,;]){1,200}?(?: is| are| was|'s) ([^\n]+)", re.I
)
_BULLET = re.compile(r" *(?:[-*]|\d+\.) ")
_NEAR = 80


def normal(text: str) -> str:
    """Without case, spacing, closing punctuation, or the quotes and markup around it."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    for _ in range(10):
        text = text.strip().rstrip(".!") or text.strip()
        if not (wrapped := _WRAPPER.fullmatch(text)) or not wrapped[wrapped.lastindex or 0]:
            break
        text = wrapped[wrapped.lastindex or 0]
    return " ".join(text.split())


class Phrases:
    def __init__(self, message: Message, accepted: Sequence[str]) -> None:
        self._message, self._accepted, self._raw, self._plain = message, accepted, message.raw, message.plain

    def offered(self) -> list[str]:
        if (whole := normal(self._raw)) not in self._accepted:
            for spans in self._places():
                stated = [span for span in spans if self._reading(span) or not self._points_elsewhere(span)]
                # Beside bold words in a sentence, a bold line is a heading.
                titles = {span for span in stated if self._raw.endswith("**", 0, span[0]) and self._fills_line(span)}
                if chosen := [span for span in stated if span not in titles] or stated:
                    return list(map(self._phrase, chosen))
        return [whole]

    def _places(self) -> Iterator[list[Span]]:
        yield from self._message.statements()
        yield list(filter(self._reading, self._message.ends()))
        yield self._message.code()
        if sentence := _PLAIN_SENTENCE.fullmatch(self._plain):
            yield [sentence.span(1)]

    def _points_elsewhere(self, span: Span) -> bool:
        return bool(_ELSEWHERE.match(self._plain[slice(*span)].strip()))

    def _reading(self, span: Span) -> str | None:
        """The accepted answer that stands there, perhaps before an explanation."""
        stated = self._raw[slice(*span)]
        forms = (stated, stated.replace("**", ""))
        readings = map(normal, (*forms, *(_EXPLANATION.split(form)[0] for form in forms)))
        return next((reading for reading in readings if reading in self._accepted), None)

    def _phrase(self, span: Span) -> str:
        """With the words around it, if they deny it or offer something else."""
        if not (phrase := self._reading(span)):
            return normal(self._raw[slice(*span)])
        (before, after), stated = self._around(self._plain, span), self._plain[slice(*span)]
        is_hedged = (
            _HEDGE.search(stated.casefold().replace(phrase, "") + after)
            or (_GOES_ON.match(after) and not stated.rstrip().endswith("."))
            or re.search(r"(\bor|/) *$", before)
        )
        if is_hedged or self._is_listed(span, phrase) or self._message.is_denied(*span):
            return " ".join(f"...{before}{stated}{after}".split())
        return phrase

    def _around(self, text: str, span: Span) -> tuple[str, str]:
        start = span[1] - len(self._raw[slice(*span)].lstrip())
        return text[max(0, start - _NEAR) : start], text[span[1] : span[1] + _NEAR]

    def _fills_line(self, span: Span) -> bool:
        before, after = self._around(self._plain, span)
        return not re.search(r"[^\W\d]", before.rpartition("\n")[2] + after.partition("\n")[0])

    def _is_listed(self, span: Span, phrase: str) -> bool:
        """Whether it has a line of its own, next to one that looks like another answer."""
        before, after = self._around(self._raw, span)
        *above, head = before.split("\n")
        neighbours = [
            *[line for line in above if line.strip()][-1:],
            *list(filter(str.strip, after.split("\n")[1:]))[:1],
        ]
        return self._fills_line(span) and any(
            (_BULLET.match(head) and _BULLET.match(line))
            or (len(line.split()) <= len(phrase.split()) + 1 and not re.search(r"(?i)[:.!#`]|answer|^\W*$", line))
            for line in neighbours
        )
