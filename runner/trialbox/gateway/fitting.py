"""Makes a request fit its upstream. An agent whose requests are translated cannot know what that needs."""

import re
from dataclasses import dataclass, replace

from trialbox.core.conversation import Turn
from trialbox.core.model import Route
from trialbox.gateway.reply import UpstreamError
from trialbox.gateway.signatures import Signatures
from trialbox.gateway.wires import CHAT, MESSAGES, RESPONSES, Json, Wire
from trialbox.gateway.wires.base import SAMPLERS, count, names, parts_of, tables, without

_OPTIONAL = names("reasoning_effort verbosity seed stop parallel_tool_calls prompt_cache_key cache_control") | {
    *SAMPLERS
}
_ECHO, _LIMIT = "reasoning_content", "max_tokens"
_TOO_HIGH = re.compile(
    r"max_?(completion_|output_?)?tokens.{0,80}(too (large|high)|>|at most|less than|exceed|range)|in the completion"
    r"|\d+ output tokens",
    re.IGNORECASE,
)
_IN_A_MESSAGE = names("role content name tool_calls tool_call_id") | {_ECHO}


@dataclass(frozen=True)
class Lessons:
    """What an upstream's refusals have shown."""

    refused: frozenset[str] = frozenset()
    limit_name: str = "max_tokens"
    longest_reply: int | None = None
    """Anthropic's protocol needs a limit, so one that is too high is lowered and not left out."""


class Fitting:
    def __init__(self, route: Route) -> None:
        self._route, self.signatures, self.lessons = route, Signatures(), Lessons()
        self._imposed = route.sampling.model_dump(exclude_none=True)

    def fit(self, wire: Wire, body: Json, is_translated: bool, lessons: Lessons) -> Json:
        if is_translated:
            body = without(self.signatures.restore(wire, self._adapt(wire, body, lessons)), *lessons.refused)
        if _LIMIT in lessons.refused:
            body = wire.without_limit(body)
        if lessons.longest_reply and wire is MESSAGES:
            body = {**body, "max_tokens": min(lessons.longest_reply, count(body, "max_tokens"))}
        body = wire.impose(body, self._route)
        return {lessons.limit_name if key == "max_tokens" else key: body[key] for key in body} if wire is CHAT else body

    def _adapt(self, wire: Wire, body: Json, lessons: Lessons) -> Json:
        if wire is CHAT:
            messages = [without(message, *lessons.refused) for message in tables(body.get("messages"))]
            plain = [{key: message[key] for key in message if key in _IN_A_MESSAGE} for message in messages]
            return {**body, "messages": plain if self._route.speaks else messages}
        if wire is MESSAGES and not has_cache_marks(body):
            # The other providers cache unasked. Without this, only agents written for Anthropic would get its cache.
            return {**body, "cache_control": {"type": "ephemeral"}}
        if wire is RESPONSES:
            return {**body, "store": False, "include": ["reasoning.encrypted_content"]}
        return body

    def learn(self, wire: Wire, sent: Json, error: UpstreamError, is_translated: bool, lessons: Lessons) -> Lessons:
        """What to try next. They are the same lessons if the error names nothing that can be done without."""
        said = str(error)
        words = set(re.findall(r"\w+", said)) if error.status in (400, 422) else set()
        if not words:
            return lessons
        # OpenAI's reasoning models refuse `max_tokens`, and many other servers know nothing else.
        if wire is CHAT and "max_completion_tokens" in words and "max_tokens" in sent and not _TOO_HIGH.search(said):
            return replace(lessons, limit_name="max_completion_tokens")
        # Some agents always ask for room for a long reply, and others for none. That must not decide a trial.
        if wire.output_limit(sent) and "max_output_tokens" not in self._imposed and _TOO_HIGH.search(said):
            if wire is not MESSAGES:
                return replace(lessons, refused=lessons.refused | {_LIMIT})
            if (most := re.search(r"max_tokens: \d+ > (\d+)", said)) and not lessons.longest_reply:
                return replace(lessons, longest_reply=int(most[1]))
        if not is_translated or error.is_too_long:
            return lessons
        optional = (sent.keys() & _OPTIONAL) | {_ECHO for message in tables(sent.get("messages")) if _ECHO in message}
        return replace(lessons, refused=lessons.refused | ((words & optional) - self._imposed.keys()))


def has_cache_marks(body: Json) -> bool:
    messages = tables(body.get("messages"))
    blocks = (block for message in messages for block in tables(message.get("content")))
    return any("cache_control" in holder for holder in (body, *tables(body.get("system")), *messages, *blocks))


def for_a_plain_server(source: Wire, body: Json) -> Json:
    """Many chat templates take one system message, and only as the first. Others are refused or silently dropped."""
    messages = [{**item, "role": "system"} if item["role"] == "developer" else item for item in body["messages"]]
    leading = next((index for index, message in enumerate(messages) if message["role"] != "system"), len(messages))
    system = "\n\n".join(Turn("system", parts_of(message["content"])).text for message in messages[:leading])
    rest = [{**message, "role": "user"} if message["role"] == "system" else message for message in messages[leading:]]
    body = {**body, "messages": [{"role": "system", "content": system}] * bool(leading) + rest}
    # Claude Code always asks for thinking, which a model without it refuses and the other agents do not ask for.
    return without(body, "reasoning_effort") if source is MESSAGES else body
