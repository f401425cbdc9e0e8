"""A model's reply in each protocol, whole or as the events of a stream.

Every one used 1,000 input tokens, 800 of them cached, and 100 output tokens, in that protocol's own convention. A rich
one also reasons for 30 of those, signs its reasoning where the protocol does, and calls one tool twice.
"""

import json

TEXT, THOUGHT, SIGNATURE = "forty-two", "let me think", "c2lnbmVkLWJ5LXRoZS1wcm92aWRlcg=="
CALLS = {"call_A": {"path": "a.txt"}, "call_B": {"path": "b.txt"}}


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def chat(stream, rich=False):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    usage["prompt_tokens_details"] = {"cached_tokens": 800}
    head, message = {"id": "c", "created": 1, "model": "m"}, {"role": "assistant", "content": TEXT}
    deltas, finish = [message], "tool_calls" if rich else "stop"
    if rich:
        usage["completion_tokens_details"] = {"reasoning_tokens": 30}
        deltas = [{"role": "assistant", "reasoning_content": piece} for piece in halves(THOUGHT)] + [{"content": TEXT}]
        message = {**message, "reasoning_content": THOUGHT, "tool_calls": []}
        for index, (name, arguments) in enumerate(CALLS.items()):
            call, text = {"id": name, "type": "function"}, json.dumps(arguments)
            message["tool_calls"].append({**call, "function": {"name": "read", "arguments": text}})
            deltas.append({"tool_calls": [{**call, "index": index, "function": {"name": "read", "arguments": ""}}]})
            deltas += [{"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in halves(text)]
    if not stream:
        choice = {"index": 0, "message": message, "finish_reason": finish}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    head["object"] = "chat.completion.chunk"
    return [
        *({**head, "choices": [{"index": 0, "delta": delta}], "usage": None} for delta in deltas),
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": None},
        {**head, "choices": [], "usage": usage},
        "[DONE]",
    ]


def responses(stream, rich=False):
    usage = {"input_tokens": 1000, "output_tokens": 100, "total_tokens": 1100}
    usage |= {"input_tokens_details": {"cached_tokens": 800}, "output_tokens_details": {"reasoning_tokens": 30 * rich}}
    part = {"type": "output_text", "text": TEXT, "annotations": []}
    items = [{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}]
    if rich:
        summary = [{"type": "summary_text", "text": THOUGHT}]
        items.insert(0, {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": SIGNATURE})
        for name, arguments in CALLS.items():
            call = {"id": f"fc_{name}", "call_id": name, "name": "read", "arguments": json.dumps(arguments)}
            items.append({"type": "function_call", "status": "completed", **call})
    whole = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "status": "completed", "error": None}
    whole |= {"output": items, "usage": usage, "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    if not stream:
        return whole
    events = [("created", {"response": {**whole, "status": "in_progress", "output": [], "usage": None}})]
    for index, item in enumerate(items):
        place = {"output_index": index, "item_id": item["id"]}
        field, delta, text, at = {
            "message": ("content", "output_text", TEXT, {"content_index": 0, "logprobs": []}),
            "reasoning": ("summary", "reasoning_summary_text", THOUGHT, {"summary_index": 0}),
            "function_call": ("arguments", "function_call_arguments", item.get("arguments"), {}),
        }[item["type"]]
        events.append(("output_item.added", {"output_index": index, "item": {**item, field: type(item[field])()}}))
        if field == "content":
            events.append(("content_part.added", {**place, **at, "part": {**part, "text": ""}}))
        events += [(f"{delta}.delta", {**place, **at, "delta": piece}) for piece in (halves(text) if rich else [text])]
        events.append(("output_item.done", {"output_index": index, "item": item}))
    events.append(("completed", {"response": whole}))
    return [{"type": f"response.{kind}", "sequence_number": n, **rest} for n, (kind, rest) in enumerate(events)]


def messages(stream, rich=False):
    usage = {"input_tokens": 200, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 800}
    last = {"output_tokens": 100} | ({"output_tokens_details": {"thinking_tokens": 30}} if rich else {})
    head = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_sequence": None}
    blocks, reason = [{"type": "text", "text": TEXT}], "tool_use" if rich else "end_turn"
    if rich:
        blocks.insert(0, {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE})
        blocks += [{"type": "tool_use", "id": name, "name": "read", "input": given} for name, given in CALLS.items()]
    if not stream:
        return {**head, "content": blocks, "stop_reason": reason, "usage": usage | last}
    events = [{"type": "message_start", "message": {**head, "content": [], "usage": {**usage, "output_tokens": 1}}}]
    for index, block in enumerate(blocks):
        fields = [key for key in ("text", "thinking", "signature", "input") if key in block]
        empty = block | {key: type(block[key])() for key in fields}
        deltas = [{"type": f"{key}_delta", key: block[key]} for key in fields if key != "input"]
        pieces = halves(json.dumps(block["input"])) if "input" in block else ()
        deltas += [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": last},
        {"type": "message_stop"},
    ]


def gemini(stream, rich=False):
    usage = {"promptTokenCount": 1000, "cachedContentTokenCount": 800, "totalTokenCount": 1100}
    usage |= {"candidatesTokenCount": 70, "thoughtsTokenCount": 30} if rich else {"candidatesTokenCount": 100}
    pieces = [[{"text": TEXT}], [{"text": ""}]]
    if rich:
        calls = [{"functionCall": {"name": "read", "args": arguments}} for arguments in CALLS.values()]
        calls[0]["thoughtSignature"] = SIGNATURE
        pieces = [[{"text": THOUGHT, "thought": True}], pieces[0], calls]

    def reply(parts, last):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0} | (
            {"finishReason": "STOP"} if last else {}
        )
        counts = usage if last else {"promptTokenCount": 1000, "totalTokenCount": 1000}
        return {"candidates": [candidate], "usageMetadata": counts, "modelVersion": "m", "responseId": "r"}

    if stream:
        return [reply(parts, parts is pieces[-1]) for parts in pieces]
    return reply([part for parts in pieces for part in parts if part != {"text": ""}], True)


REPLIES = {"chat": chat, "responses": responses, "messages": messages, "gemini": gemini}
