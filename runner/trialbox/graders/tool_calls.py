"""The tool calls of an ATIF transcript, in terms that are the same for every agent."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import zip_longest
from typing import Any

from trialbox.graders.shell_files import files_touched, patched_files

_TOOLS = {
    "shell": "bash sh exec exec_command execute_bash execute_command local_shell run_command run_shell_command "
    "run_terminal_cmd shell_command terminal write_stdin",
    "read": "read_file read_many_files readfile view view_file view_image",
    "write": "write_file writefile create_file edit edit_file multiedit notebookedit replace str_replace "
    "strreplacefile apply_patch patch",
    "search": "grep glob grep_search search_file_content list_directory list_dir list ls",
    "web": "webfetch web_fetch websearch web_search google_web_search fetchurl searchweb",
    "subagent": "agent task spawn_agent multi_agent_v1_spawn_agent",
}
FAMILIES = {name: family for family, names in _TOOLS.items() for name in (family, *names.split())}
_PATH_KEYS = {"path", "paths", "file_path", "filepath", "absolute_path", "notebook_path", "dir_path"}
_COMMAND_KEYS = ("command", "cmd", "chars")
_SCRIPT = re.compile(
    r"""\btools\.(?P<tool>\w+)\s*\(|//[^\n]*"""
    r"""|(?P<mark>["']?)\b(?P<name>\w+)(?P=mark)\s*:\s*(?P<value>-?\d[\d.]*|true|false)"""
    r"""|(?:\b(?P<key>\w+)["']?\s*:\s*|["'](?P<quoted>\w+)["']\s*:\s*)?"""
    r"""(?P<quote>["'`])(?P<text>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)?""",
    re.S,
)
_FENCE = re.compile(r"```(?:bash|sh|shell)\n(.*?)(?:```|\Z)", re.S)


@dataclass(frozen=True)
class Call:
    name: str
    family: str | None
    text: str
    """A shell's command, or else the value of each argument on a line of its own."""
    paths: tuple[str, ...] = ()
    offset: int = 0
    """Where it stands in the shell command that it is a part of."""


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name).strip("_").lower()


def values_in(value: Any, keys: bool = False) -> Iterator[str]:
    pending = [value]
    while pending:
        if isinstance(item := pending.pop(), dict):
            pending += [*reversed(item.values()), *(item if keys else ())]
        elif isinstance(item, list):
            pending += reversed(item)
        elif item is not None:
            yield item if isinstance(item, str) else json.dumps(item)


def said_in(step: Mapping[str, Any]) -> str:
    message = step.get("message") or ""
    return message if isinstance(message, str) else "".join(part.get("text") or "" for part in message)


def agent_steps(transcript: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Those of every conversation, by time if each has one."""
    steps, conversations = list[Mapping[str, Any]](), [transcript]
    for conversation in conversations:
        conversations += conversation.get("subagent_trajectories") or ()
        own: list[dict[str, Any]] = conversation.get("steps") or []
        has_tools = any(step.get("tool_calls") for step in own)
        for step, following in zip_longest(own, own[1:], fillvalue=dict[str, Any]()):
            if step["source"] == "agent" and not step.get("is_copied_context"):
                # A model without tools writes its command in a block, and the output comes back as the user's turn.
                was_run = not has_tools and (following.get("source") == "user" or step.get("observation"))
                block = _FENCE.search(said_in(step)) if was_run else None
                calls = {"tool_calls": [{"function_name": "bash", "arguments": {"command": block[1]}}]} if block else {}
                steps.append(step | calls)
    if all(step.get("timestamp") for step in steps):
        steps.sort(key=lambda step: datetime.fromisoformat(step["timestamp"]).timestamp())
    return steps


def calls_in(step: Mapping[str, Any]) -> Iterator[list[Call]]:
    """Each call, followed by the reads and writes that it makes if it is a shell's."""
    for call in step.get("tool_calls") or ():
        name, arguments = call["function_name"], call["arguments"]
        is_script = name == "exec" and not any(key in arguments for key in _COMMAND_KEYS)
        inner = _calls_of_script("\n".join(values_in(arguments))) if is_script else []
        yield from (_describe(*each) for each in inner or [(name, arguments)])


def _describe(name: str, arguments: Mapping[str, Any]) -> list[Call]:
    family, text = FAMILIES.get(plain_name(name)), "\n".join(values_in(arguments))
    if "str_replace" in name and "edit" in name:  # One tool that both views and edits.
        family = "read" if arguments.get("command") == "view" else "write"
    if family != "shell":
        paths = [path for key in arguments if key.lower() in _PATH_KEYS for path in values_in(arguments[key])]
        return [Call(name, family, text, (*paths, *patched_files(text if "patch" in name else "")))]
    if words := [word for key in _COMMAND_KEYS for word in values_in(arguments.get(key))]:
        text = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)
    return [Call(name, family, text), *(Call(name, *touch) for touch in files_touched(text))]


def _calls_of_script(script: str) -> list[tuple[str, dict[str, Any]]]:
    """Codex calls its tools from JavaScript. A call with no literal of its own is given those that came before it."""
    calls: list[tuple[str, dict[str, Any]]] = [("", {})]
    for token in _SCRIPT.finditer(script):
        if token["tool"]:
            calls.append((token["tool"], {}))
        elif token["name"]:
            calls[-1][1].setdefault(token["name"], []).append(token["value"])
        elif token["quote"]:
            calls[-1][1].setdefault(token["key"] or token["quoted"] or "", []).append(_unescaped(token["text"]))
    loose: list[str] = []
    for name, arguments in calls:
        own, is_shell = arguments.get("", []) if name else list(values_in(arguments)), FAMILIES.get(name) == "shell"
        if name and (not arguments or (is_shell and not any(key in arguments for key in _COMMAND_KEYS))):
            arguments[""], loose = [*loose, *own], []
        loose += own
    return calls[1:]


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        with suppress(ValueError):
            return chr(int(escape[1][1:], 16))
        return {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1])

    return re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", character, text)
