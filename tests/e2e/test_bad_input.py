"""Each gives one message with the cause and the fix, and exit status 2, before any trial."""

from pathlib import Path

import pytest

from support import files
from support.command import trialbox
from support.upstream import closed_port

KEY = "sk-made-up-5f1c9e7a2b8d4f60"


def refusal(*arguments, env=()):
    done = trialbox("run", *arguments, env=env, status=2)
    assert done.stdout == "" and not Path("results").exists()
    [line] = done.stderr.splitlines()
    assert KEY not in line
    return line


@pytest.mark.parametrize(
    "text, message",
    [
        (files.TASK.replace("command", "comand"), "grader 1: unknown key 'comand'. Did you mean 'command'?"),
        (files.TASK.replace("graders", "grader"), "unknown key 'grader'. Did you mean 'graders'?"),
        (files.TASK.replace('"tests"', '"test"'), "unknown kind 'test'. Did you mean 'tests'?"),
        (files.TASK + "[limits]\nsecnds = 5", "unknown key 'limits.secnds'. Did you mean 'seconds'?"),
        (files.TASK + "oops", "line 4"),
    ],
)
def test_a_mistake_in_a_task(text, message):
    line = refusal(files.task(changes={"task.toml": text + "\n"}), "--agent", "nop")
    assert "task.toml" in line and message in line


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("smoke --agent codx", "unknown agent 'codx'"),
        ("smoke --agent claude", "Did you mean 'claudecode'?"),
        ("smok --agent nop", "Did you mean 'smoke'?"),
        ("smoke", "Add --agent"),
        ("smoke --agent codex", "needs a model. Add --model"),
        ("smoke --agent nop=openai/m", "uses no model"),
        ("smoke --agent nop --task paginaton", "Did you mean 'pagination'?"),
        ("smoke --agent nop --backend dockr", "Did you mean 'docker'?"),
        ("smoke --agent nop --backend docker --rootfs r.tar", "--rootfs is for bubblewrap"),
        ("smoke --agent nop --repeats 0", "--repeats: Input should be greater than 0"),
        ("smoke --agent nop --time-limit nan", "--time-limit: "),
        ("smoke --agent nop --config none.toml", "none.toml: No such file"),
        ("smoke --agent codex --model openai/m", "OPENAI_API_KEY is not set. Set it in the environment or in .env"),
        ("smoke --agent codex --model anthropic/m", "ANTHROPIC_API_KEY is not set"),
        ("smoke --agent codex --model openai/m --api-key-env LAB_KEY", "LAB_KEY is not set"),
        (f"smoke --agent codex --model openai/m --api-key-env {KEY}", "the variable that you named is not set"),
        ("smoke --agent codex --model opnai/m", "Did you mean 'openai'?"),
        ("smoke --agent codex --model openai/m --base-url 127.0.0.1:1/v1", "--base-url: must be an address like"),
        (f"smoke --agent codex --model openai/m --base-url http://a:{KEY}@127.0.0.1:1", "must hold no password"),
    ],
)
def test_a_mistake_in_the_command(arguments, message):
    assert message in refusal(*arguments.split())


def with_model(url, model="openai/m", **env):
    return refusal("smoke", "--agent", "codex", "--agent", "basic", "--model", model, "--base-url", url, env=env)


def test_an_unreachable_model():
    with closed_port() as port:
        line = with_model(f"http://127.0.0.1:{port}/v1", OPENAI_API_KEY=KEY)
    assert f"127.0.0.1:{port}/v1 cannot be reached" in line and "Start its server, or correct --base-url" in line


def test_a_server_that_wants_a_key(upstream):
    upstream.override = lambda request: (401, {"error": {"message": f"bad key {KEY}"}})
    assert "needs a key. Set OPENAI_API_KEY" in with_model(upstream.url)
    assert "refused the key in OPENAI_API_KEY" in with_model(upstream.url, "openai/other", OPENAI_API_KEY=KEY)


def test_a_wrong_path_or_name(upstream):
    assert "usually in /v1" in with_model(upstream.url.removesuffix("/v1"))
    upstream.override = lambda request: (404, {"error": {"message": "no such model"}})
    assert "Did you mean 'm'?" in with_model(upstream.url, "openai/mm")


def test_an_adapter_that_asks_for_the_real_key(upstream):
    agent = files.agent("greedy", "env", 'env_allow = ["LAB_KEY"]')
    options = ("--model", "openai/m", "--base-url", upstream.url, "--api-key-env", "LAB_KEY")
    assert "env_allow names LAB_KEY" in refusal("smoke", "--agent", agent, *options, env={"LAB_KEY": KEY})


def test_no_backend(tmp_path):
    env = {"DOCKER_HOST": f"unix://{tmp_path}/none.sock", "PATH": str(tmp_path)}
    message = trialbox("run", "smoke", "--agent", "nop", env=env, status=2).stderr
    assert "cannot reach a Docker engine" in message and "bwrap: bubblewrap" in message
    assert "no backend to use" in trialbox("doctor", env=env, status=1).stdout


def test_auto_takes_bubblewrap_without_an_engine(bwrap, tmp_path):
    done = trialbox("run", files.task(), "--agent", "nop", env={"DOCKER_HOST": f"unix://{tmp_path}/none.sock"})
    assert "1 trial on bwrap" in done.stderr


def test_a_server_that_is_no_model(upstream):
    upstream.override = lambda request: (200, {"page": "log in"})
    assert "not a model's reply" in with_model(upstream.url)


def test_an_agent_whose_program_does_not_exist(any_backend):
    agent = files.write("lost", {"adapter.toml": 'command = ["no-such-program"]'})
    trialbox("prepare", "smoke", "--backend", any_backend)
    assert "there is no program no-such-program" in refusal("smoke", "--agent", agent, "--backend", any_backend)
