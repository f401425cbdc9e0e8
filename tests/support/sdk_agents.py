"""Two turns of an agent on each provider's official SDK: a question with an image, then the results of the calls."""

import base64
import json
from dataclasses import dataclass

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
SHOT = PNG + b"from a tool"
IMAGE, SHOT_IMAGE = (base64.b64encode(data).decode() for data in (PNG, SHOT))
SYSTEM, QUESTION = "Be brief.", "What is in the files?"
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
TOOL = {"name": "read", "description": "Read a file."}


@dataclass
class Heard:
    text: str
    thought: str
    calls: list
    tokens: tuple
    """Input, cached and output."""


def content_of(arguments):
    return f"the content of {arguments['path']}"


def chat(url, token, stream):
    from openai import OpenAI

    def ask():
        api, request = client.chat.completions, {"model": "x", "messages": history, "tools": tools}
        if not stream:
            return api.create(**request)
        with api.stream(**request) as events:
            return events.get_final_completion()

    tools = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{IMAGE}"}}
    history = [{"role": "system", "content": SYSTEM}]
    history.append({"role": "user", "content": [{"type": "text", "text": QUESTION}, image]})
    with OpenAI(base_url=f"{url}/v1", api_key=token, max_retries=0) as client:
        reply = ask()
        message, usage = reply.choices[0].message, reply.usage
        calls = [json.loads(call.function.arguments) for call in message.tool_calls]
        plain = [
            call.model_dump(include={"id": True, "type": True, "function": {"name", "arguments"}})
            for call in message.tool_calls
        ]
        history.append({"role": "assistant", "content": message.content, "tool_calls": plain})
        for call, arguments in zip(plain, calls, strict=True):
            history.append({"role": "tool", "tool_call_id": call["id"], "content": content_of(arguments)})
        ask()
    tokens = usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens, usage.completion_tokens
    return Heard(message.content, getattr(message, "reasoning_content", None), calls, tokens)


def responses(url, token, stream):
    from openai import OpenAI

    def ask():
        request = {"model": "x", "instructions": SYSTEM, "input": history, "tools": tools, "store": False}
        if not stream:
            return client.responses.create(**request)
        events = list(client.responses.create(**request, stream=True))
        done = [event.item for event in events if event.type == "response.output_item.done"]  # Codex reads these.
        assert events[-1].type == "response.completed"
        return events[-1].response.model_copy(update={"output": done})

    def image(data):
        return {"type": "input_image", "image_url": f"data:image/png;base64,{data}"}

    tools = [{"type": "function", **TOOL, "parameters": SCHEMA}]
    history = [{"role": "user", "content": [{"type": "input_text", "text": QUESTION}, image(IMAGE)]}]
    with OpenAI(base_url=f"{url}/v1", api_key=token, max_retries=0) as client:
        reply = ask()
        made = [item for item in reply.output if item.type == "function_call"]
        calls = [json.loads(call.arguments) for call in made]
        history += [item.model_dump(exclude_none=True) for item in reply.output]
        for call, arguments in zip(made, calls, strict=True):
            output = [{"type": "input_text", "text": content_of(arguments)}, *[image(SHOT_IMAGE)] * (call is made[0])]
            history.append({"type": "function_call_output", "call_id": call.call_id, "output": output})
        ask()
    thoughts = [part.text for item in reply.output if item.type == "reasoning" for part in item.summary or item.content]
    tokens = reply.usage.input_tokens, reply.usage.input_tokens_details.cached_tokens, reply.usage.output_tokens
    return Heard(reply.output_text, "".join(thoughts), calls, tokens)


def messages(url, token, stream):
    from anthropic import Anthropic

    def ask():
        request = {"model": "x", "system": system, "messages": history, "tools": tools, "max_tokens": 8000}
        if not stream:
            return client.messages.create(**request)
        with client.messages.stream(**request) as events:
            return events.get_final_message()

    def image(data):
        return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}

    tools, system = (
        [{**TOOL, "input_schema": SCHEMA}],
        [{"type": "text", "text": SYSTEM, "cache_control": {"type": "ephemeral"}}],
    )
    history = [{"role": "user", "content": [{"type": "text", "text": QUESTION}, image(IMAGE)]}]
    with Anthropic(base_url=url, api_key=token, max_retries=0) as client:
        reply = ask()
        made = [block for block in reply.content if block.type == "tool_use"]
        history.append(
            {
                "role": "assistant",
                "content": [
                    block.model_dump(include=set(type(block).model_fields), exclude_none=True)
                    for block in reply.content
                ],
            }
        )
        results = []
        for use in made:
            content = [{"type": "text", "text": content_of(use.input)}, *[image(SHOT_IMAGE)] * (use is made[0])]
            results.append({"type": "tool_result", "tool_use_id": use.id, "content": content})
        history.append({"role": "user", "content": results})
        ask()
    cached = reply.usage.cache_read_input_tokens
    return Heard(
        "".join(block.text for block in reply.content if block.type == "text"),
        "".join(block.thinking for block in reply.content if block.type == "thinking"),
        [use.input for use in made],
        (reply.usage.input_tokens + cached, cached, reply.usage.output_tokens),
    )


def gemini(url, token, stream):
    from google.genai import Client, types

    def ask():
        request = {"model": "x", "contents": history, "config": config}
        return (
            list(client.models.generate_content_stream(**request))
            if stream
            else [client.models.generate_content(**request)]
        )

    config = {"system_instruction": SYSTEM, "tools": [{"function_declarations": [{**TOOL, "parameters": SCHEMA}]}]}
    history = [types.UserContent([QUESTION, types.Part.from_bytes(data=PNG, mime_type="image/png")])]
    with Client(api_key=token, http_options={"base_url": url}) as client:
        replies = ask()
        parts = [part for reply in replies for part in reply.candidates[0].content.parts]
        made = [part.function_call for part in parts if part.function_call]
        results = [{"id": call.id, "name": call.name, "response": {"output": content_of(call.args)}} for call in made]
        results[0]["parts"] = [{"inline_data": {"mime_type": "image/png", "data": SHOT}}]
        history += [
            types.ModelContent(parts),
            types.UserContent([types.Part(function_response=item) for item in results]),
        ]
        ask()
    usage = replies[-1].usage_metadata
    return Heard(
        "".join(part.text for part in parts if part.text and not part.thought),
        "".join(part.text for part in parts if part.thought),
        [call.args for call in made],
        (
            usage.prompt_token_count,
            usage.cached_content_token_count,
            usage.candidates_token_count + usage.thoughts_token_count,
        ),
    )


AGENTS = {"chat": chat, "responses": responses, "messages": messages, "gemini": gemini}
