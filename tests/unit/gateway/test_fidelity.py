"""What survives between each provider's official SDK and each kind of upstream."""

import json

import pytest

from support.replies import CALLS, SIGNATURE, TEXT, THOUGHT
from support.sdk_agents import AGENTS, IMAGE, QUESTION, SHOT_IMAGE, SYSTEM, content_of
from trialbox.core.conversation import Media
from trialbox.gateway.wires import WIRES
from trialbox.gateway.wires.gemini import camel


def images(turns):
    return [part.data for turn in turns for part in turn.parts if isinstance(part, Media)]


@pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("wire", AGENTS)
def test_two_turns_with_reasoning_parallel_calls_and_images(trial, upstream, wire, kind, stream):
    upstream.override = lambda request: (200, request.reply(rich=len(upstream.requests) == 1))
    one = trial(kind, price="1,0.10,5")
    heard = AGENTS[wire](one.url(), one.access.token, stream)
    assert (heard.text, heard.thought, heard.calls) == (TEXT, THOUGHT, list(CALLS.values()))
    assert heard.tokens == (1000, 800, 100)

    _, second = upstream.requests
    target, text = WIRES[second.wire], json.dumps(second.body)
    body = camel(second.body) if second.wire == "gemini" else second.body
    turns = list(target.turns(body))
    assert [(turn.role, turn.text.strip()) for turn in turns[:2]] == [("system", SYSTEM), ("user", QUESTION)]
    assert images(turns) == [IMAGE, SHOT_IMAGE][: 1 if wire == "chat" else 2]
    assert [tool["name"] for tool in target.tools(body)] == ["read"]
    [said] = [turn for turn in turns if turn.role == "agent"]
    results = {turn.answers: turn.text for turn in turns if turn.role == "tool"}
    assert said.text == TEXT and [json.loads(call.arguments) for call in said.calls] == heard.calls
    assert [content_of(json.loads(call.arguments)) in results[call.id] for call in said.calls] == [True, True]
    if second.wire == "chat":
        assert all("image_url" not in str(message) for message in body["messages"] if message["role"] == "tool")
        assert "thinking_blocks" not in text and "cache_control" not in text
    else:
        assert text.count(SIGNATURE) >= 1
    if second.wire == "messages":
        assert "cache_control" in text

    account = one.access.settle()
    usage = account.usage
    assert (usage.calls, usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (2, 2000, 1600, 200)
    assert (usage.reasoning_tokens, usage.cost_usd, account.flags) == (30, 0.00156, ())
    [thread] = account.threads
    assert [step.turn.role for step in thread.steps] == ["system", "user", "agent", "agent"]
    first = thread.steps[2]
    assert (first.turn.text, first.turn.reasoning, account.answer) == (TEXT, THOUGHT, TEXT)
    assert [first.results[place][0] for place in (0, 1)] == list(map(content_of, CALLS.values()))
