"""compose.yaml, from a copy of the checkout, on an engine that has only the Debian image."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import compose, files
from support.command import eventually, lines
from support.peers import programs_of

pytestmark = pytest.mark.proof
KEY, PASSWORD = secrets.token_hex(16), secrets.token_hex(16)
ENV = f"\ufeff# As Notepad saves it.\r\nTEAM_KEY={KEY}\r\nINPUT_FOLDER=./my input\r\nAPP_PORT=8700\r\n\r\n"
PROBE = "find / -path /proc -prune -o -name '*.sock' -print -o -type s -print; ls -d /input /cache /tls; env"
STRANGER = """import socket, ssl
context = ssl.create_default_context(cafile="/tls/cert.pem")
context.check_hostname = False
context.wrap_socket(socket.create_connection(("scheduler", 8786), 30)).recv(1)
"""
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def built(docker):
    if os.geteuid() or not all(map(shutil.which, compose.PROGRAMS)) or not (command := compose.compose_command()):
        pytest.skip(f"needs root, {', '.join(compose.PROGRAMS)}, and Compose or micromamba")
    # Its path is short, as a socket's must be.
    with tempfile.TemporaryDirectory() as scratch, compose.bridged_engine(Path(scratch)) as (engine, inside):
        folder = compose.clone(Path(scratch, "clone"))
        files.task(folder / "my input/calc")
        files.agent(folder / "my input/probe", f"{PROBE}; sleep 600")
        files.agent(folder / "my input/brief", f"sleep 8; {files.FIX}")
        private = {".env": ENV, "results/old/run.jsonl": KEY, "adapters/basic/.env": KEY}
        files.write(folder, private | {"pip.conf": f"[global]\nfind-links = /{PASSWORD}\n"})
        subprocess.run(["git", "init", "-q", folder / "my input/repository"], check=True)
        (folder / "my input").chmod(0o700)
        subprocess.run(["chown", "-R", "54321", folder / "my input"], check=True)
        project = compose.Project(folder, engine, [*inside, "PIP_CONFIG_FILE=./pip.conf"], command)
        project("build")
        yield project


@pytest.fixture
def project(built):
    yield built
    built("--profile", "*", "down", "--volumes")


def start(project, agent, *others):
    return project.api("runs", agent_folder=f"/input/{agent}", agents=others, folder="/input/calc", jobs="2")["run"]


def output_of(project, run):
    read = f"cat results/{run}/trials/*probe*/1/stdout.log"
    assert eventually(lambda: "PATH=" in project.shell(read, status=None), 600)
    return project.shell(read)


def test_the_app_is_on_loopback_behind_its_guard(project):
    project.up()
    published = project.container("app").attrs["NetworkSettings"]["Ports"]
    assert (project.origin, published) == (
        "http://127.0.0.1:8700",
        {"8700/tcp": [{"HostIp": "127.0.0.1", "HostPort": "8700"}]},
    )

    def status(*options, **how):
        return project.curl("api/offer", "-o", os.devnull, "-w", "%{http_code}", *options, **how)

    refused = [status(token=False), status("-H", "Host: app:8700"), status("-H", "Origin: http://example.test")]
    assert (status(), refused) == ("200", ["401", "403", "403"])
    assert project.token in project.shell("trialbox ui --no-browser")


def test_the_users_keys_and_folder_arrive(project):
    project.up()
    project.shell("git -C /input/repository status")
    assert "Read-only" in project("exec", "-T", "app", "touch", "/input/new", status=1).stderr
    offer = project.api("offer")
    assert (offer["keys"], offer["dotenv"], project.shell('printf %s "$TEAM_KEY"')) == (["TEAM_KEY"], None, KEY)


def test_results_outlive_the_containers_and_can_be_copied_out(project, tmp_path):
    project.up()
    run = json.loads(project.curl("api/demo", "-d", "{}"))["run"]
    assert [project.ended(run)[count] for count in ("state", "passed", "failed")] == ["finished", 12, 12]
    project.shell("touch /cache/kept")
    project("down")
    project.up()
    project.shell("test -e /cache/kept")
    assert [(one["name"], one["state"]) for one in project.api("runs")["runs"]] == [(run, "finished")]
    project("cp", f"app:/data/results/{run}", tmp_path / "run")
    assert len(lines()) == 24 and Path("run/report.html").exists()


def test_no_secret_is_in_an_image_or_the_build_context(project):
    files.write(project.folder, {"context.Dockerfile": "FROM scratch\nCOPY . /\n"})
    project.on_host("DOCKER_BUILDKIT=0", "docker", "build", "-t", "context", "-f", "context.Dockerfile", ".")
    project("create")
    for image in (project.engine.images.get("context"), project.container("app").image):
        saved = b"".join(image.save())
        assert [word.encode() in saved for word in ("trialbox/ui/guard.py", KEY, PASSWORD)] == [True, False, False]


def test_sandboxes_are_sealed_siblings_and_a_stop_ends_them(project):
    project.up()
    assert "/run/docker.sock" in project.shell(PROBE).splitlines()
    run = start(project, "probe", "oracle")
    seen = output_of(project, run)
    assert all("=" in line for line in seen.splitlines()) and KEY not in seen and "DOCKER" not in seen
    assert eventually(lambda: project.api(f"runs/{run}")["done"] and len(project.sandboxes()) == 1)
    [sandbox] = project.sandboxes()
    assert {mount["Destination"] for mount in sandbox.attrs["Mounts"]} == {"/opt/keeper", "/opt/adapter", "/etc/hosts"}
    assert sandbox.attrs["HostConfig"]["NetworkMode"] == "none"

    project("stop")
    assert (project.container("app").attrs["State"]["ExitCode"], project.sandboxes()) == (0, [])
    project("down")
    project.up()
    found = project.api(f"runs/{run}")
    assert (found["state"], found["passed"], "Interrupted." in found["log"]) == ("stopped", 1, True)


def test_after_quit_a_run_goes_on_to_its_end(project):
    project.up()
    run = start(project, "brief")
    project.curl("api/quit", "-d", "{}")
    assert project.container("app").wait()["StatusCode"] == 0
    project("down")
    project.up()
    assert [line["passed"] for line in project.lines(run)] == [True]


def test_containers_on_one_engine_remove_only_a_dead_runners_sandboxes(project):
    def another_runner(*name):
        project(*name, "run", "--rm", "app", "trialbox", "run", "/input/calc", "--agent", "oracle", "--fail-under", 1)

    project.up()
    output_of(project, start(project, "probe"))
    [sandbox] = project.sandboxes(status="running")
    sandbox.pause()  # It cannot end by itself now.
    another_runner()
    another_runner("-p", "other")
    project("-p", "other", "down", "--volumes")
    assert sandbox in project.sandboxes()
    project("kill")
    project("down")
    assert sandbox in project.sandboxes()
    another_runner()
    assert project.sandboxes() == []


def test_a_model_file_is_served_to_runs_alone(project):
    assert "model.gguf" in project("--profile", "model", "up", "--wait", "model", status=1).stderr
    python = programs_of("gguf==0.19.0", "huggingface_hub", "safetensors") / "python"
    script = Path(compose.__file__).with_name("gguf_file.py")
    subprocess.run([python, "-P", script, MODEL, project.folder / "model.gguf"], check=True)
    files.write(project.folder, {"model.env": "LLAMA_ARG_CTX_SIZE=2048\nLLAMA_ARG_THREADS=1\n"})
    project.up("--profile", "model")
    model = project.container("model").attrs
    assert not model["HostConfig"]["PortBindings"] and KEY not in str(model)
    assert [project.engine.networks.get(name).attrs["Internal"] for name in model["NetworkSettings"]["Networks"]] == [
        True
    ]
    options = (
        "--model openai/local --base-url http://model:8080/v1 --max-steps 2 --max-output-tokens 32 --temperature 0"
    )
    project.shell(f"trialbox run /input/calc --agent basic {options} --out results/local")
    [result] = project.lines("local")
    print(result["usage"], project.shell(f"cat results/local/{result['folder']}/stdout.log"))
    assert (result["fault"], result["usage"]["estimated_calls"]) == (None, 0) and result["usage"]["output_tokens"] > 0


def test_a_run_on_the_cluster(project):
    project.up("--profile", "cluster")
    certificate = project.shell("cat /tls/cert.pem")
    project("--profile", "cluster", "down")
    project("--profile", "cluster", "up", "--wait", "--scale", "worker=3")
    assert project.shell("cat /tls/cert.pem") == certificate
    joined = "import distributed; distributed.Client('tls://scheduler:8786').wait_for_workers(3, 300)"
    project.shell(f'python -c "{joined}"')

    agents = "--agent basic --model scripted/solve --agent nop"
    project.shell(f"trialbox run smoke {agents} --cluster tls://scheduler:8786 --out results/spread")
    results = project.lines("spread")
    assert sorted((line["agent"], line["passed"]) for line in results) == [("basic", True)] * 6 + [("nop", False)] * 6
    assert len({line["worker"] for line in results}) > 1 and project.sandboxes() == []

    scheduler = project.container("scheduler").attrs
    assert (
        not scheduler["HostConfig"]["PortBindings"]
        and KEY not in str(scheduler)
        and "docker.sock" not in str(scheduler["Mounts"])
    )
    assert "CERTIFICATE_REQUIRED" in project("exec", "-T", "app", "python", "-c", STRANGER, status=1).stderr
