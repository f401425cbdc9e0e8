"""Takes out of a request whatever would configure LiteLLM, or reach the network through the provider."""

from typing import Any

from trialbox.gateway.wires import CHAT, GEMINI, Json, Wire
from trialbox.gateway.wires.base import table, text, without

_CONVERSATION = ("system", "instructions", "systemInstruction")
_NESTED = ("content", "output", "source", "parts", "functionResponse")
_MEDIA = ("source", "file", "image_url", "video_url", "audio_url", "input_audio")
_BARE_MEDIA = ("image", "video", "audio", "document", "file", "uri", "file_uri")
_CHOICES = ("auto", "any", "none", "required", "tool", "allowed_tools")


def screen(wire: Wire, body: Json, native: bool) -> tuple[Json, list[str]]:
    """The request to send, and a note of each thing that was removed."""
    allowed = wire.fields | wire.native_fields if native else wire.fields
    clean = {name: value for name, value in body.items() if name in allowed}
    sieve = _Sieve(wire)
    sieve.removed += (f"field {name[:60]}" for name in body if name not in {*allowed, "model", "stream_options"})
    clean |= {name: sieve.part(clean[name]) for name in (wire.conversation, *_CONVERSATION) if name in clean}
    if "tools" in clean:
        clean["tools"] = sieve.tools(clean["tools"] if isinstance(clean["tools"], list) else [])
        if not clean["tools"] and not wire.tools(clean):
            clean = without(clean, "tools", "tool_choice", "parallel_tool_calls", "toolConfig")
    choice = table(clean.get("tool_choice"))
    if choice and choice.get("type") not in _CHOICES and not sieve.tools([choice]):
        del clean["tool_choice"]
    return clean, sieve.removed


class _Sieve:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self.removed: list[str] = []

    def _is_own(self, kind: str) -> bool:
        if not (is_own := kind.startswith(self._wire.client_tools)):
            self.removed.append(f"tool {kind[:60]}")
        return is_own

    def tools(self, tools: Any) -> Any:
        if isinstance(tools, dict):  # Lists of tools to add, to remove or to replace the others.
            return {change: self.tools(listed) for change, listed in tools.items()}
        kept = []
        for tool in tools if isinstance(tools, list) else ():
            if self._wire is GEMINI:  # One entry may hold several, each under its own key.
                tool = {kind: value for kind, value in table(tool).items() if self._is_own(kind)}  # noqa: PLW2901
                kept += [tool] * bool(tool)
            elif self._wire is CHAT:  # LiteLLM takes any other key of an entry for one of a provider's own tools.
                given = table(tool)
                own = next((kind for kind in self._wire.client_tools if isinstance(given.get(kind), dict)), None)
                if own:
                    kept.append({"type": own} | {key: given[key] for key in (own, "cache_control") if key in given})
                else:
                    self.removed.append(f"tool {next(iter(without(given, 'type')), text(given.get('type')))[:60]}")
            elif self._is_own(text(tool.get("type") or "custom") if isinstance(tool, dict) else "malformed"):
                kept.append(tool | ({"tools": self.tools(tool["tools"])} if "tools" in tool else {}))
        return kept

    def part(self, part: Any) -> Any:
        if isinstance(part, list):
            return list(map(self.part, part))
        if not isinstance(part, dict):
            return part
        if _is_remote(part):
            self.removed.append("media by address")
            return self._note("[Media given by address cannot be loaded.]")
        if (defined := table(part.get("tool")).get("definition")) and not self.tools([defined]):
            return self._note("[A tool that runs at the provider is not available.]")
        tools = {"tools": self.tools(part["tools"])} if "tools" in part else {}
        return part | tools | {key: self.part(part[key]) for key in _NESTED if key in part}

    def _note(self, words: str) -> Json:
        return {"type": self._wire.text_type, "text": words} if self._wire.text_type else {"text": words}


def _is_remote(part: Json) -> bool:
    return bool(part.get("fileData")) or any(
        _is_remote(value) if isinstance(value, dict) and key in _MEDIA else _is_address(key, value)
        for key, value in part.items()
    )


def _is_address(key: str, value: Any) -> bool:
    """LiteLLM takes whatever has an address anywhere in it for one, and fetches it."""
    if key in _BARE_MEDIA:
        return any("://" in item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str))
    if not isinstance(value, str) or not value or (value.startswith("data:") and "://" not in value):
        return False
    is_file = key in ("file_data", "data") and "://" in (value if key == "file_data" else value[:16])
    return is_file or key.endswith(("url", "file_id"))
