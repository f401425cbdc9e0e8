"""Takes out of a request whatever would configure LiteLLM, or reach the network through the provider."""

from typing import Any

from trialbox.gateway.wires import Json, Wire

_TEXT_PART = {"chat": "text", "responses": "input_text", "messages": "text"}
_NESTED = ("content", "output", "source")
_MEDIA = ("source", "file", "image_url", "video_url", "audio_url", "input_audio")


def screen(wire: Wire, body: Json, native: bool) -> tuple[Json, list[str]]:
    """The request to send, and a note of each thing that was removed."""
    allowed = wire.fields | wire.native_fields if native else wire.fields
    clean = {name: value for name, value in body.items() if name in allowed}
    removed = [f"field {name[:60]}" for name in body if name not in allowed and name not in ("model", "stream_options")]

    def screen_tools(holder: Json) -> None:
        tools, holder["tools"] = holder["tools"], []
        for tool in tools if isinstance(tools, list) else ():
            kind = str(tool.get("type") or "custom") if isinstance(tool, dict) else "malformed"
            if not kind.startswith(wire.client_tools):
                removed.append(f"tool {kind[:60]}")
                continue
            holder["tools"].append(tool)
            if "tools" in tool:
                screen_tools(tool)

    def screened(part: Any) -> Any:
        if isinstance(part, list):
            return list(map(screened, part))
        if not isinstance(part, dict):
            return part
        if _is_remote(part):
            removed.append("media by address")
            return {"type": _TEXT_PART[wire.name], "text": "[Media given by address cannot be loaded.]"}
        if "tools" in part:
            screen_tools(part)
        return part | {key: screened(part[key]) for key in _NESTED if key in part}

    clean |= {name: screened(clean[name]) for name in (wire.conversation, "system") if name in clean}
    if "tools" in clean:
        screen_tools(clean)
        if not clean["tools"]:
            clean = {name: clean[name] for name in clean if name not in ("tools", "tool_choice", "parallel_tool_calls")}
    return clean, removed


def _is_remote(part: Json) -> bool:
    return any(
        _is_remote(value) if isinstance(value, dict) and key in _MEDIA else _is_address(key, value)
        for key, value in part.items()
    )


def _is_address(key: str, value: Any) -> bool:
    if not isinstance(value, str) or not value or value.startswith("data:"):
        return False
    return key.endswith(("url", "file_id")) or (key in ("file_data", "data") and "://" in value[:16])
