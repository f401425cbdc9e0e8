"""Compares plain data, on the host."""

import math
import re
from dataclasses import dataclass
from typing import Any

_ROUNDING = 1e-9
_NUMBER = re.compile(r"(-?\d{1,300}(?:\.\d*)?(?:[eE][-+]?\d+)?)", re.ASCII)


@dataclass(frozen=True)
class Comparison:
    tolerance: float | None = None
    """Absolute or relative, whichever is more. By default only the rounding of floats is forgiven."""
    unordered: bool = False
    """Of the outermost list, or of the lines."""
    exact: bool = False
    """Whether white space at the end of a line, or of the text, counts."""

    def same_value(self, expected: Any, actual: Any) -> bool:
        if self.unordered and isinstance(expected, list) and isinstance(actual, list):
            return len(expected) == len(actual) and self._pair_up(expected, actual)
        return self._equal(expected, actual)

    def same_text(self, expected: str, actual: str) -> bool:
        return self.same_value(self._lines(expected), self._lines(actual))

    def _lines(self, text: str) -> list[Any]:
        lines = text.split("\n") if self.exact else [line.rstrip() for line in text.rstrip().split("\n")]
        if self.tolerance is None:
            return lines
        return [[float(part) if odd % 2 else part for odd, part in enumerate(_NUMBER.split(line))] for line in lines]

    def _equal(self, expected: Any, actual: Any) -> bool:
        if _is_number(expected) and _is_number(actual):
            return self._close(expected, actual)
        if type(expected) is not type(actual):
            return False
        if isinstance(expected, list):
            return len(expected) == len(actual) and all(map(self._equal, expected, actual))
        if isinstance(expected, dict):
            return expected.keys() == actual.keys() and all(self._equal(expected[key], actual[key]) for key in expected)
        return bool(expected == actual)

    def _close(self, expected: float, actual: float) -> bool:
        if expected == actual or (expected != expected and actual != actual):
            return True
        try:
            if self.tolerance is not None:
                is_near = math.isclose(expected, actual, rel_tol=self.tolerance, abs_tol=self.tolerance)
                return is_near and self.tolerance > 0
            if isinstance(expected, int) or not expected:  # 10**12 + 1 is not 10**12, and 1e-17 is 0.
                return 0 < abs(expected - actual) <= _ROUNDING
            return math.isclose(expected, actual, rel_tol=_ROUNDING)
        except OverflowError:
            return False

    def _pair_up(self, expected: list[Any], actual: list[Any]) -> bool:
        """Sorting pairs nearly all. Rounding can put a few out of order, and those are looked for."""
        pairs = zip(sorted(expected, key=_order), sorted(actual, key=_order), strict=True)
        odd = [pair for pair in pairs if not self._equal(*pair)]
        rest = [other for _, other in odd]
        for item, _ in odd:
            index = next((index for index, other in enumerate(rest) if self._equal(item, other)), None)
            if index is None:
                return False
            del rest[index]
        return True


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _order(value: Any) -> tuple[str, Any]:
    if isinstance(value, list):
        return "list", [*map(_order, value)]
    if isinstance(value, dict):
        return "dict", [(key, _order(value[key])) for key in sorted(value)]
    return ("number", value) if _is_number(value) else ("other", repr(value))
