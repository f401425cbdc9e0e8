"""The API, as its page shows it, and the example plugin."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import files
from support.command import by_agent, run
from trialbox import api
from trialbox.assets import CHECKOUT

UV = shutil.which("uv", path=CHECKOUT / ".tools/bin") or shutil.which("uv")


def test_the_example_of_the_manual(any_backend, monkeypatch, capsys):
    monkeypatch.setenv("TRIALBOX_BACKEND", any_backend)
    exec(re.search(r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text(), re.DOTALL)[1], names := {})
    results = names["run"].results
    assert results == api.read_run("first").results == api.resume("first").results
    assert {(one.task, one.agent, one.passed) for one in results} == {
        (task, agent, agent == "oracle") for task in names["tasks"] for agent in ("oracle", "nop")
    }
    said = capsys.readouterr()
    assert "shared-cart\n" in said.out and "oracle" in said.out.splitlines()[-1] and not said.err
    assert Path("first/report.html").exists()


def test_bad_input_raises():
    for call, words in (
        (lambda: api.run("smoke", agent="nop", repeets=2), "Did you mean 'repeats'"),
        (lambda: api.run("smoke", agent=Path("a,b")), "unknown agent 'a,b'"),
        (lambda: api.run(agent="nop"), "no tasks"),
        (lambda: api.load_tasks("smok"), "Did you mean 'smoke'"),
        (lambda: api.read_run("nowhere"), "nowhere"),
    ):
        with pytest.raises(api.InputError, match=words):
            call()
    assert not any(Path().iterdir())


@pytest.mark.skipif(not UV, reason="needs uv, which `make test` installs")
def test_a_package_from_outside_adds_a_grader_and_a_backend(bwrap):
    source = shutil.copytree(CHECKOUT / "examples/plugin", Path("plugin").absolute())
    subprocess.run([UV, "pip", "install", "--quiet", "--target", "site", source], check=True)
    table = '[[graders]]\nkind = "parses"\npath = "calc.py"\n'
    task = files.task(changes={"task.toml": table, "workspace/calc.py": "def add(:\n"})
    results = run("audited", task, "nop", files.agent("a", "echo 1 >calc.py"), env={"PYTHONPATH": "site"})
    assert {name: result["passed"] for name, result in by_agent(results).items()} == {"nop": False, "a": True}
    assert {"role": "agent", "argv": ["bash", "/opt/adapter/agent.sh"]} in map(
        json.loads, Path("audit.jsonl").read_text().splitlines()
    )
