"""Keeps keys out of what a provider says. Providers quote them in their errors."""

import re
from collections.abc import Mapping

_REAL = 16
"""A shorter key is a local server's placeholder, such as `ollama`, and may well be a word of an answer."""


class Redactor:
    def __init__(self, key: str, variables: Mapping[str, str]) -> None:
        self._key = key
        # LiteLLM finds some providers' credentials by itself, under names of its own.
        others = (value.strip() for name, value in variables.items() if re.search("(KEY|TOKEN|SECRET)$", name))
        self._long = {secret for secret in (key, *others) if len(secret) >= _REAL}

    def text(self, text: str) -> str:
        for secret in self._long:
            text = text.replace(secret, "[key]")
        return text

    def error(self, text: str) -> str:
        text = self.text(text)
        return re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", "[key]", text) if self._key else text

    def answer(self, chunk: bytes) -> bytes:
        return chunk.replace(self._key.encode(), b"[key]") if self._key in self._long else chunk
