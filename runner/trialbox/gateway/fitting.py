"""Makes a request fit its upstream. An agent whose requests are translated cannot know what that needs."""

import re

from trialbox.core.conversation import Turn
from trialbox.core.model import Route
from trialbox.gateway.reply import UpstreamError
from trialbox.gateway.signatures import Signatures
from trialbox.gateway.wires import CHAT, MESSAGES, RESPONSES, Json, Wire
from trialbox.gateway.wires.base import SAMPLERS, names, parts_of, without

_OPTIONAL = names("reasoning_effort verbosity seed stop parallel_tool_calls prompt_cache_key cache_control") | {
    *SAMPLERS
}
_ECHO = "reasoning_content"
_IN_A_MESSAGE = names("role content name tool_calls tool_call_id") | {_ECHO}


class Fitting:
    def __init__(self, route: Route) -> None:
        self._route, self.signatures = route, Signatures()
        self._imposed = route.sampling.model_dump(exclude_none=True)
        self._refused: set[str] = set()
        self._limit_name = "max_tokens"

    def fit(self, wire: Wire, body: Json, is_translated: bool, removed: list[str]) -> Json:
        if is_translated:
            removed += (
                note for name in sorted(self._refused & body.keys()) if (note := f"field {name}") not in removed
            )
            body = without(self.signatures.restore(wire, self._adapt(wire, body)), *self._refused)
        body = wire.impose(body, self._route)
        return {self._limit_name if key == "max_tokens" else key: body[key] for key in body} if wire is CHAT else body

    def _adapt(self, wire: Wire, body: Json) -> Json:
        if wire is CHAT and self._route.speaks:
            kept = _IN_A_MESSAGE - self._refused
            return {**body, "messages": [{key: item[key] for key in item if key in kept} for item in body["messages"]]}
        if wire is MESSAGES and "'cache_control':" not in str(body):
            # The other providers cache unasked. Without this, only agents written for Anthropic would get its cache.
            return {**body, "cache_control": {"type": "ephemeral"}}
        if wire is RESPONSES:
            return {**body, "store": False, "include": ["reasoning.encrypted_content"]}
        return body

    def learn(self, wire: Wire, sent: Json, error: UpstreamError, is_translated: bool) -> bool:
        """Whether the error names something that the next try can do without."""
        if error.status not in (400, 422) or error.is_too_long:
            return False
        words = set(re.findall(r"\w+", str(error)))
        # OpenAI's reasoning models refuse `max_tokens`, and many other servers know nothing else.
        if wire is CHAT and "max_completion_tokens" in words and "max_tokens" in sent:
            self._limit_name = "max_completion_tokens"
            return True
        optional = (sent.keys() & _OPTIONAL) | ({_ECHO} if f"'{_ECHO}':" in str(sent.get("messages")) else set())
        named = (words & optional) - self._imposed.keys() if is_translated else set()
        self._refused |= named
        return bool(named)


def for_a_plain_server(source: Wire, body: Json) -> Json:
    """Many chat templates take one system message, and only as the first. Others are refused or silently dropped."""
    messages = [{**item, "role": "system"} if item["role"] == "developer" else item for item in body["messages"]]
    leading = next((index for index, message in enumerate(messages) if message["role"] != "system"), len(messages))
    system = "\n\n".join(Turn("system", parts_of(message["content"])).text for message in messages[:leading])
    rest = [{**message, "role": "user"} if message["role"] == "system" else message for message in messages[leading:]]
    body = {**body, "messages": [{"role": "system", "content": system}] * bool(leading) + rest}
    # Claude Code always asks for thinking, which a model without it refuses and the other agents do not ask for.
    return without(body, "reasoning_effort") if source is MESSAGES else body
