"""Reads from a command's output what is wrong with the task itself.

A submission can print any complaint, so only the output of the reference or of the untouched workspace is to be given.
"""

import re
from contextlib import suppress

from trialbox.core.task import Task
from trialbox.graders.reading import text_at
from trialbox.graders.verdict import UnmetError

_NOT_FOUND = re.compile(r"^(?:\./)?([^\s:]+): (?:line \d+: )?([^\s:]+): command not found$", re.MULTILINE)
_DEFINES_COMMANDS = re.compile(r"\bPATH=|(^|[;&|(]|\b(then|do))[ \t]*(source|eval|\.) ", re.MULTILINE)
_UNPARSED = re.compile(r'File "([^"\n]+)", line \d+\n(?:(?!.*File ").*\n){0,3}(?:E +)?(?:Syntax|Indentation|Tab)Error')


def missing_tools(task: Task, command: str, output: str) -> set[str]:
    """Those that the task's own text calls. Where it takes commands from the workspace, one may be the work."""
    missing = set()
    for script, tool in set(_NOT_FOUND.findall(output)):
        with suppress(UnmetError):
            caller = command if script.rpartition("/")[2] == "bash" else text_at(task.hidden, script)
            if tool in caller and not _DEFINES_COMMANDS.search(f"{command}\n{caller}"):
                missing.add(tool)
    return missing


def flaw_in(task: Task, command: str, output: str) -> str:
    if missing := missing_tools(task, command, output):
        return f"needs {min(missing)}, which the environment lacks"
    places = (place.replace("\\", "/").rpartition("/workspace/")[2] for place in _UNPARSED.findall(output))
    return next((f"meets a syntax error in hidden/{place}" for place in places if place in task.hidden), "")
