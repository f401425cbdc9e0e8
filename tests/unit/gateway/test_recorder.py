import json

import pytest

from support.atif import check_atif
from support.sdk_agents import IMAGE, PNG
from trialbox.core.conversation import Call, Turn
from trialbox.core.usage import Usage
from trialbox.gateway import recorder
from trialbox.gateway.wires import CHAT, RESPONSES
from trialbox.store.transcript import load_transcript, save_transcript

TOOLS = [{"type": "function", "function": {"name": "bash"}}]
ONE = Usage(calls=1, input_tokens=10, output_tokens=1)


class Conversation:
    def __init__(self, into, prompt="Do it.", tools=TOOLS):
        self.into, self.tools = into, tools
        self.messages = [{"role": "system", "content": "rules " * 500}, {"role": "user", "content": prompt}]

    def step(self, result=None, said="", call_id=None):
        call_id = call_id or f"call_{id(self)}_{len(self.messages)}"
        reply = Turn("agent", (said,) if said else (), "", (Call(call_id, "bash", "{}"),) if result else ())
        self.into.add(CHAT, {"messages": self.messages, "tools": self.tools}, reply, ONE)
        calls = [{"id": call_id, "function": {"name": "bash", "arguments": "{}"}}] if result else None
        self.messages.append({"role": "assistant", "content": said, "tool_calls": calls})
        self.messages += [{"role": "tool", "tool_call_id": call_id, "content": result}] * bool(result)


@pytest.fixture
def made():
    return recorder.Recorder(lambda text: text.replace("sk-secret", "[key]"))


def written(made, folder):
    save_transcript(folder, {"name": "a", "version": "1"}, made.threads(), ONE, made.answer())
    return check_atif(folder / "trajectory.json")


def results(steps):
    return [result["content"] for step in steps for result in step.get("observation", {}).get("results", ())]


def plainly(talk, number):
    talk.step(f"output {number} " * 100)


def pruning_old_results(talk, number):
    for message in talk.messages[:-2]:
        message.update({"content": "[pruned]"} if message["role"] == "tool" else {})
    plainly(talk, number)


def with_a_sliding_window(talk, number):
    del talk.messages[1:-4]
    plainly(talk, number)


def with_a_clock_in_the_system_prompt(talk, number):
    talk.messages[0]["content"] = "rules " * 500 + str(number)
    plainly(talk, number)


def with_one_id_for_every_call(talk, number):
    talk.step(f"output {number} " * 100, call_id="call_0")


def in_one_growing_message(talk, number):
    talk.messages[1:] = [{"role": "user", "content": talk.messages[1]["content"] + f"output {number} " * 100}]
    talk.step(said=f"reply {number}")


STYLES = [
    plainly,
    pruning_old_results,
    with_a_sliding_window,
    with_a_clock_in_the_system_prompt,
    with_one_id_for_every_call,
]


@pytest.mark.parametrize("style", [*STYLES, in_one_growing_message])
def test_its_size_grows_with_the_conversation_and_not_its_square(made, tmp_path, style):
    talk, sizes = Conversation(made), []
    for number in range(100, 300):
        style(talk, number)
        if number in (199, 299):
            sizes.append(len(json.dumps(document := written(made, tmp_path))))
    assert sizes[1] < 2.1 * sizes[0] and sizes[1] < 200 * 2000
    assert all(json.dumps(document).count(f"output {number} " * 99) == 1 for number in range(100, 299))
    if style in STYLES:
        assert results(document["steps"]) == [f"output {number} " * 100 for number in range(100, 299)]


def test_subagents_and_side_calls_are_conversations_of_their_own(made, tmp_path):
    title, main = Conversation(made, tools=[]), Conversation(made)
    helpers = [Conversation(made, f"Part {n}.", [{"function": {"name": "read"}}]) for n in (1, 2)]
    title.step(said="A title")
    main.step("delegated")
    for said in ("", "", "Part done."):
        for number, helper in enumerate(helpers):
            helper.step(None if said else f"helper {number}", said)
    main.step(said="All done, with sk-secret.")
    Conversation(made, "Summarise.", []).step(said="A summary")
    document = written(made, tmp_path)
    assert (results(document["steps"]), document["extra"]["answer"]) == (["delegated"], "All done, with [key].")
    others = [results(other["steps"]) for other in document["subagent_trajectories"]]
    assert others == [[], ["helper 0"] * 2, ["helper 1"] * 2, []]


def test_a_repeated_message_counts_again_but_a_retry_does_not(made, tmp_path):
    talk = Conversation(made)
    for _ in range(3):
        made.add(CHAT, {"messages": talk.messages, "tools": TOOLS}, None, Usage())
        talk.step(said="Done.")
        talk.messages.append({"role": "user", "content": "Go on."})
    assert [step["message"] for step in written(made, tmp_path)["steps"][1:]] == [
        "Do it.",
        *["Done.", "Go on."] * 2,
        "Done.",
    ]


def test_calls_that_the_agent_made_up_are_marked_as_copied(made, tmp_path):
    talk = Conversation(made)
    talk.messages.append({"role": "assistant", "tool_calls": [{"id": "x", "function": {"name": "pytest"}}]})
    talk.step("real")
    calls = [
        (step["tool_calls"][0]["function_name"], "is_copied_context" in step)
        for step in written(made, tmp_path)["steps"][2:]
    ]
    assert calls == [("pytest", True), ("bash", False)]


def test_a_history_that_the_provider_keeps(made, tmp_path):
    made.add(
        RESPONSES, {"input": "Do it.", "tools": [{"name": "sh"}]}, Turn("agent", calls=(Call("c", "sh", "ls"),)), ONE
    )
    result = {"type": "function_call_output", "call_id": "c", "output": "a.py"}
    made.add(RESPONSES, {"input": [result], "previous_response_id": "r"}, Turn("agent", ("Done.",)), ONE)
    document = written(made, tmp_path)
    assert (results(document["steps"]), document["steps"][1]["tool_calls"][0]["arguments"]) == (
        ["a.py"],
        {"input": "ls"},
    )
    assert document["extra"]["answer"] == "Done."


def test_an_image_is_a_file_and_odd_text_stays_readable(made, tmp_path):
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{IMAGE}"}}
    talk = Conversation(
        made, [{"type": "text", "text": "half \ud83d"}, image, {"image_url": "data:image/png;base64,A"}]
    )
    talk.step("one")
    talk.step(said="Done.")
    text, picture, broken = written(made, tmp_path)["steps"][1]["message"]
    assert (text["text"], (tmp_path / picture["source"]["path"]).read_bytes(), broken["type"]) == (
        "half ?",
        PNG,
        "text",
    )


def test_an_agent_cannot_fill_the_runners_memory(made, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_KEPT", 50_000)
    made = recorder.Recorder(str)
    for number in range(500):
        Conversation(made, f"{number} " * 5000).step("never shown")
    written(made, tmp_path)
    assert (tmp_path / "trajectory.json").stat().st_size < 400_000 and "cut short" in made.flags[0]
    document = load_transcript(tmp_path)
    assert (
        sum("tool_calls" in step for one in (document, *document["subagent_trajectories"]) for step in one["steps"])
        == 500
    )


def test_the_answer_after_going_on_from_a_summary(made, tmp_path):
    Conversation(made).step("output", said="Let me look.")
    (talk := Conversation(made, "Summarise.", tools=[])).step(said="A summary")
    talk.tools = TOOLS
    talk.step(said="Final.")
    assert made.answer() == "Final."
