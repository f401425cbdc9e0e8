"""Gives one case's input to the solution, in a process of its own, and judges what comes back."""

import json
import secrets
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from trialbox.core.sandbox import Sandbox, Sink
from trialbox.core.tree import FOLDER
from trialbox.graders.cases.case import Call, Launch
from trialbox.graders.cases.compare import Comparison
from trialbox.graders.running import Head, run_to_end

MAX_OUTPUT = 1 << 24
_ENV = {"PYTHONHASHSEED": "0"}  # The same submission then gets the same grade each time.


@cache
def _caller(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class Trier:
    """Each method gives what was wrong, or nothing."""

    sandbox: Sandbox
    comparison: Comparison
    log: Sink

    def launch(self, command: str, case: Launch, seconds: float) -> str:
        places, stdout = self.sandbox.places, Head(MAX_OUTPUT, self.log)
        if places.windows:
            argv = places.shell(f"{command} {subprocess.list2cmdline(case.args)}")
        else:
            argv = (*places.shell(f'{command.rstrip()} "$@"' if case.args else command), "bash", *case.args)
        ended = run_to_end(self.sandbox, argv, seconds, stdout, self.log, _ENV, case.stdin.encode())
        if ended.cut_short:
            return f"it {ended.cut_short}"
        if ended.exit_code != case.exit_code:
            return f"its exit code was {ended.exit_code}, not {case.exit_code}"
        if case.stdout is None or (not stdout.dropped and self.comparison.same_text(case.stdout, stdout.text)):
            return ""
        return f"it printed {_show(stdout.text)}, not {_show(case.stdout)}"

    def call(self, case: Call, seconds: float) -> str:
        """The answer comes back in a file, since a function is free to print."""
        folder = f"{self.sandbox.places.tmp}/{secrets.token_hex(8)}"
        self.sandbox.put(folder, {"out": FOLDER})
        path, _, name = case.function.rpartition(":")
        request = [path, name, case.args, case.kwargs, self.comparison.unordered, f"{folder}/out/answer"]
        argv = ("python3", "-c", _caller("caller.py")) if case.is_python else ("node", "-e", _caller("caller.cjs"))
        ended = run_to_end(self.sandbox, argv, seconds, self.log, self.log, _ENV, json.dumps(request).encode())
        if ended.cut_short:
            return f"it {ended.cut_short}"
        answer = self.sandbox.get(f"{folder}/out", {}).tree.get("answer")
        if answer and answer.size > MAX_OUTPUT:
            return "what it returned is too large"
        try:
            return self._judge(case, json.loads(answer.read() if answer else b""))
        except (ValueError, RecursionError):
            return f"it gave no answer (exit code {ended.exit_code})"

    def _judge(self, case: Call, answer: Any) -> str:
        wanted = case.raises or _show(case.returns)
        match answer:
            case ["returned", value]:
                is_right = not case.raises and self.comparison.same_value(case.returns, value)
                return "" if is_right else f"it returned {_show(value)}, not {wanted}"
            case ["raised", list(classes), str(message)]:
                return "" if case.raises and case.raises in classes else f"it raised {_show(message)}, not {wanted}"
            case ["unusable", str(message)]:
                return f"it could not be called or read: {_show(message)}"
        raise ValueError


def _show(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return (text if len(text) <= 120 else f"{text[:120]}...").encode(errors="backslashreplace").decode()
