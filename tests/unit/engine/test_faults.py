"""A run's folder travels, so what it says of an error names no folder of this machine."""

import json
import re
import threading
from types import SimpleNamespace

import pytest

from trialbox.core.errors import FaultError
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.portable import portable
from trialbox.engine.grading import grade_with
from trialbox.engine.trial import outcome_of


@pytest.fixture
def private(tmp_path):
    (folder := tmp_path / "Zo\xeb Doe" / "my runs").mkdir(parents=True)
    return folder


def recorded(work, logs):
    verdict, _ = outcome_of(work, threading.Event(), logs)
    return verdict.fault.message, (logs / "error.log").read_text(encoding="utf-8")


def test_a_fault_and_its_traceback(private, tmp_path):
    def work():
        try:
            json.loads("")
        except ValueError as error:
            raise RuntimeError(f"cannot use {private / 'gone' / 'a.json'}, or file://{private}/b") from error

    message, log = recorded(work, tmp_path / "logs")
    assert message == "RuntimeError('cannot use .../gone/a.json, or file://.../b')"
    assert {"trialbox/engine/trial.py", "json/decoder.py"} < set(re.findall(r'File "(.*)", line', log))
    assert 'File "/' not in log and "Doe" not in log and str(tmp_path) not in log


def test_a_fault_that_was_foreseen(private, tmp_path):
    def work():
        raise FaultError("grader", f"[Errno 13] Permission denied: '{private}/x'")

    assert recorded(work, tmp_path / "logs")[0] == "[Errno 13] Permission denied: '.../x'"


def test_what_a_submission_breaks_in_a_grader(private):
    class Breaking(Grader):
        def grade(self, evidence):
            raise ValueError(f"{private}/x")

    log, reference = bytearray(), Grade(kind="b", passed=True, score=1, reason="", isolation="separated")
    evidence = Evidence(SimpleNamespace(workspace={}), {}, None, log.extend, reference=reference)
    assert grade_with(Breaking(kind="b"), evidence).reason.endswith("ValueError('.../x')")
    assert b'File "trialbox/engine/grading.py"' in log and b'File "/' not in log and b"Doe" not in log


@pytest.mark.parametrize(
    "text",
    [
        "/usr/bin/env: 'node': No such file or directory",
        "bash: /tmp/.reference-of-a-sandbox/script.sh: line 3",
        "POST http://127.0.0.1:8000/v1/chat/completions got 500, and GET / 404",
        "1/2 tests in tests/tmp/a.py. See references/a/reference-1",
    ],
)
def test_other_paths_stay(text):
    assert portable(text) == text
