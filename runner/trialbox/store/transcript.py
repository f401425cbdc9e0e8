"""A trial's transcript, in the Agent Trajectory Interchange Format."""

import base64
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from trialbox.core.conversation import Call, Media, Parts, Step, Thread
from trialbox.core.documents import is_shallow
from trialbox.core.errors import FaultError, whole
from trialbox.core.tree import new_hash
from trialbox.core.usage import Usage
from trialbox.store.durable import write_text

TRANSCRIPT, SCHEMA = "trajectory.json", "ATIF-v1.8"
_IMAGES = ("image/jpeg", "image/png", "image/gif", "image/webp")
Json = dict[str, Any]


def save_transcript(
    folder: Path, agent: Mapping[str, Any], threads: Sequence[Thread], usage: Usage, answer: str
) -> None:
    """The first thread is the agent's own. The totals are those of all."""
    writer = _Writer(folder, agent)
    root, *others = map(writer.trajectory, threads)
    root |= {"session_id": "/".join(folder.parts[-2:]), "extra": {"answer": answer}}
    totals = {f"total_{name}": value for name, value in _metrics(usage).items() if name != "extra"}
    root["final_metrics"] = totals | {"total_steps": len(root["steps"])}
    if others:
        root["subagent_trajectories"] = others
    write_text(folder / TRANSCRIPT, whole(json.dumps(root, ensure_ascii=False)) + "\n")


def load_transcript(folder: Path) -> Json:
    try:
        return dict(json.loads((folder / TRANSCRIPT).read_bytes()))
    except (OSError, ValueError) as error:
        raise FaultError("runner", f"the trial's {TRANSCRIPT} cannot be read: {error}") from None


def _metrics(usage: Usage) -> Json:
    return {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "cached_tokens": usage.cached_tokens,
        "cost_usd": usage.cost_usd,
        "extra": usage.model_dump(include={"cache_write_tokens", "reasoning_tokens", "estimated_calls"}),
    }


def _arguments(call: Call) -> Json:
    """The format takes only an object."""
    with suppress(ValueError, RecursionError):
        if isinstance(given := json.loads(call.arguments or "{}", parse_constant=str), dict) and is_shallow(given):
            return given
    return {"input": call.arguments}


class _Writer:
    def __init__(self, folder: Path, agent: Mapping[str, Any]) -> None:
        self._folder, self._agent = folder, agent

    def trajectory(self, thread: Thread) -> Json:
        tools = list(filter(is_shallow, thread.tools))
        return {
            "schema_version": SCHEMA,
            "trajectory_id": f"conversation-{thread.number}",
            "agent": {**self._agent, **({"tool_definitions": tools} if tools else {})},
            "steps": [self._step(number, step) for number, step in enumerate(thread.steps, 1)],
        }

    def _step(self, number: int, step: Step) -> Json:
        turn = step.turn
        ids = [call.id or f"call-{number}-{place}" for place, call in enumerate(turn.calls)]
        calls = zip(ids, turn.calls, strict=True)
        results = [
            {"source_call_id": ids[place], "content": self._content(parts)}
            for place, parts in sorted(step.results.items())
        ]
        optional = {
            "timestamp": step.time,
            "reasoning_content": turn.reasoning,
            "tool_calls": [
                {"tool_call_id": name, "function_name": call.name, "arguments": _arguments(call)}
                for name, call in calls
            ],
            "observation": results and {"results": results},
            "metrics": step.usage and _metrics(step.usage),
            "is_copied_context": step.is_copied,
        }
        known = {"step_id": number, "source": turn.role, "message": self._content(turn.parts)}
        return known | {key: value for key, value in optional.items() if value}

    def _content(self, parts: Parts) -> str | list[Json]:
        items = [{"type": "text", "text": part} if isinstance(part, str) else self._media(part) for part in parts]
        return items if any("source" in item for item in items) else "\n".join(item["text"] for item in items)

    def _media(self, media: Media) -> Json:
        """An image is a file beside the transcript, kept once however often it was sent."""
        with suppress(ValueError):
            if media.media_type in _IMAGES:
                content = base64.b64decode(media.data)
                name = f"images/{new_hash(content).hexdigest()}.{media.media_type.removeprefix('image/')}"
                (self._folder / "images").mkdir(exist_ok=True)
                (self._folder / name).write_bytes(content)
                return {"type": "image", "source": {"media_type": media.media_type, "path": name}}
        return {"type": "text", "text": f"[{len(media.data) * 3 // 4} bytes of {media.media_type[:100]}]"}
