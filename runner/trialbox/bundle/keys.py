"""Keeps the user's keys out of a bundle."""

import re
from collections.abc import Iterable, Mapping

from trialbox.core.errors import InputError

_SECRET = re.compile(r"(^|_|API|ACCESS|AUTH)(KEY|TOKEN|SECRET|PASSW(OR)?D)(_?\d+)?$", re.IGNORECASE)
"""By its end only: whole images are searched, and may well hold what a TOKEN_URL or a TOKENIZER names."""
_SHORTEST = 16
"""Anything shorter is a stand-in such as "EMPTY", which any image holds by chance."""


class KeyWatch:
    """Is shown each byte that goes in, before compression."""

    def __init__(self, variables: Mapping[str, str], also: Iterable[str | None]) -> None:
        names = {*filter(_SECRET.search, variables), *filter(None, also)} - {"GPG_KEY"}  # That one is a public id.
        self._keys = {
            value.encode(errors="surrogateescape"): name
            for name in sorted(names)
            if len(value := variables.get(name, "").strip()) >= _SHORTEST and not value.startswith("/")
        }
        self._reach, self._end = max(map(len, self._keys), default=0), b""
        self.place, self.has_keys = "it", bool(self._keys)

    def __call__(self, data: bytes) -> None:
        if not self._keys:
            return
        seam = self._end + data[: self._reach]
        for key, name in self._keys.items():
            if key in data or key in seam:
                raise InputError(f"{self.place} holds the value of {name}, and a bundle holds no key. Take it out.")
        self._end = (self._end + data[-self._reach :])[-self._reach :]
