"""Plays scripted agents against one task."""

import json
import shutil

from support import files
from support.command import by_agent, log, run


def task_file(grader, **tables):
    return {"task.toml": None, "task.json": json.dumps({"graders": [grader], **tables})}


def graded_by(command, environment=(), limits=(), **keys):
    grader = {"kind": "tests", "command": command, "time_limit": 240, **keys}
    return task_file(grader, environment=dict(environment), limits=dict(limits))


def play(backend, scripts, changes=(), base=files.CALC, **expectations):
    """A script of None stands for the shipped agent of that name."""
    shutil.rmtree("calc", ignore_errors=True)
    task = files.write("calc", base | dict(changes))
    agents = (files.agent(name, script) if script else name for name, script in scripts.items())
    return by_agent(run(backend, task, *agents, **expectations))


def verdicts(results):
    return {name: result["passed"] for name, result in results.items()}


def outcomes(result):
    return result["passed"], json.loads(log(result, "result.json"))["grades"][0]["tests"]
