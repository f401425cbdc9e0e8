import json

import pytest

from support.requests import HELLO
from trialbox.gateway.screen import screen
from trialbox.gateway.serving import Endpoint
from trialbox.gateway.wires import CHAT, GEMINI, MESSAGES, RESPONSES

URL, INLINE = "http://remote.invalid/a.png", "data:image/png;base64,AAAA"


@pytest.mark.parametrize(
    "wire, own, hosted",
    [
        (CHAT, {"type": "function", "function": {}}, {"type": "web_search"}),
        (RESPONSES, {"type": "custom"}, {"type": "mcp"}),
        (RESPONSES, {"type": "function"}, {"type": "not_yet_invented"}),
        (MESSAGES, {"name": "Bash"}, {"type": "web_search_20250305"}),
        (MESSAGES, {"type": "bash_20250124"}, {"type": "bash_code_execution"}),
    ],
)
def test_only_tools_that_run_in_the_sandbox_are_kept(wire, own, hosted):
    assert screen(wire, {"tools": [hosted, own]}, True) == ({"tools": [own]}, [f"tool {hosted['type']}"])
    assert screen(wire, {"tools": [hosted], "tool_choice": "required"}, True)[0] == {}


def test_tools_inside_the_input_and_inside_namespaces():
    tools = [{"type": "namespace", "tools": [{"type": "web_search"}]}, {"type": "code_interpreter"}]
    _, removed = screen(RESPONSES, {"input": [{"type": "additional_tools", "tools": tools}]}, True)
    assert removed == ["tool web_search", "tool code_interpreter"]


@pytest.mark.parametrize(
    "wire, part",
    [
        (CHAT, {"type": "image_url", "image_url": {"url": URL}}),
        (CHAT, {"type": "file", "file": {"file_data": URL}}),
        (RESPONSES, {"type": "input_image", "image_url": URL}),
        (RESPONSES, {"type": "input_file", "file_url": URL}),
        (MESSAGES, {"type": "tool_result", "content": [{"type": "image", "source": {"type": "url", "url": URL}}]}),
    ],
)
def test_media_by_address_is_removed_and_inline_media_kept(wire, part):
    text = json.dumps({wire.conversation: [{"role": "user", "content": [part]}]})
    clean, removed = screen(wire, json.loads(text), False)
    assert URL not in json.dumps(clean) and removed == ["media by address"]
    inline = text.replace(URL, INLINE)
    assert screen(wire, json.loads(inline), False) == (json.loads(inline), [])


def test_an_address_in_text_or_in_a_tool_call_is_left_alone():
    parts = [{"type": "text", "text": URL}, {"type": "tool_use", "input": {"url": URL}}]
    assert screen(MESSAGES, {"messages": [{"role": "assistant", "content": parts}]}, True)[1] == []


@pytest.mark.parametrize("field", ["web_search_options", "mcp_servers", "container", "plugins", "metadata"])
def test_fields_that_switch_on_services(field):
    assert screen(CHAT, {field: {}}, True) == ({}, [f"field {field}"])


@pytest.mark.parametrize(
    "wire, more",
    [
        ("chat", {"tools": [{"type": "web_search"}], "web_search_options": {}}),
        ("responses", {"tools": [{"type": "web_search"}], "tool_choice": {"type": "web_search"}}),
        (
            "responses",
            {"input": [*HELLO, {"type": "configuration_update", "tools": {"add": [{"type": "web_search"}]}}]},
        ),
        ("messages", {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
        (
            "messages",
            {
                "messages": [
                    {
                        "role": "user",
                        "content": [{"type": "tool_addition", "tool": {"definition": {"type": "web_search_20250305"}}}],
                    }
                ]
            },
        ),
        ("gemini", {"tools": [{"googleSearch": {}, "functionDeclarations": [{"name": "own"}]}]}),
        ("gemini", {"tools": {"google_search": {}}}),
    ],
)
@pytest.mark.parametrize("passed_through", [True, False])
def test_no_search_reaches_the_provider_and_its_removal_is_recorded(trial, upstream, wire, more, passed_through):
    one = trial(wire if passed_through else "messages" if wire == "chat" else "chat")
    assert one.ask(wire, **more)[0] == 200
    assert "search" not in json.dumps(upstream.requests[0].body).lower()
    assert (
        "search" in json.loads(one.log[0])["removed"][-1].lower() and "search" in one.access.settle().flags[0].lower()
    )


@pytest.mark.parametrize(
    "body",
    [
        {"contents": [{"parts": [{"fileData": {"fileUri": URL}}]}]},
        {"contents": {"parts": {"file_data": {"file_uri": URL}}}},
        {"system_instruction": {"parts": [{"fileData": {"fileUri": URL}}]}},
        {"contents": [{"parts": [{"functionResponse": {"parts": [{"fileData": {"fileUri": URL}}]}}]}]},
    ],
)
def test_geminis_media_by_address_in_either_case(body):
    clean, removed = screen(GEMINI, Endpoint(GEMINI).request(body), True)
    assert URL not in json.dumps(clean) and removed == ["media by address"]


def test_geminis_arguments_keep_their_own_case():
    part = {"functionCall": {"args": {"file_data": URL}}, "functionResponse": {"response": {"file_url": URL}}}
    assert screen(GEMINI, Endpoint(GEMINI).request({"contents": [{"parts": [part]}]}), True)[0]["contents"][0][
        "parts"
    ] == [part]


@pytest.mark.parametrize("tool", [{"googleSearch": {}}, {"type": "function", "googleSearch": {}}])
def test_a_providers_own_tool_in_a_chat_request(tool):
    own = {"type": "function", "function": {"name": "own"}}
    assert screen(CHAT, {"tools": [tool, own | tool]}, False) == ({"tools": [own]}, ["tool googleSearch"])


@pytest.mark.parametrize("part", [{"type": "video", "video": [URL]}, {"type": "image", "image": URL}])
def test_media_by_address_in_other_providers_forms(part):
    assert screen(CHAT, {"messages": [{"content": [part]}]}, False)[1] == ["media by address"]
