import os
from functools import cache

import platformdirs
import pytest

from trialbox.core.errors import InputError
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings

BACKENDS = ("docker", "bwrap")
QUICK = ("test_run", "test_grading", "test_bad_input", "test_resume")
"""The end-to-end tests that are not `slow`."""

# The developer's own keys, addresses and settings take no part.
for name in list(os.environ):
    if name.startswith(("TRIALBOX_", "OPENAI_", "ANTHROPIC_", "GEMINI_", "BENCH", "GOOGLE_")) or name.endswith(
        ("_API_KEY", "_API_BASE")
    ):
        del os.environ[name]
# Nor do the bundles that they have loaded.
os.environ["XDG_DATA_HOME"] = str(platformdirs.user_cache_path("trialbox-tests"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("builds_images") and "docker" in item.name.partition("[")[2]:
            item.add_marker("proof")
        if item.path.parent.name in ("e2e", "hosts") and item.path.stem not in QUICK:
            item.add_marker("slow")


@cache
def problem_with(name):
    try:
        with choose_backend(Settings(backend=name)):
            return None
    except InputError as error:
        return str(error).splitlines()[-1]


def require(name):
    if problem := problem_with(name):
        required = name in os.environ.get("REQUIRED_BACKENDS", "").split(",")
        (pytest.fail if required else pytest.skip)(problem)
    return name


@pytest.fixture(scope="session", name="require")
def require_fixture():
    return require


@pytest.fixture(scope="session")
def exported_base(tmp_path_factory):
    """`docker export` of the default image."""
    import docker

    archive = tmp_path_factory.mktemp("exported") / "base image.tar"
    with choose_backend(Settings(backend=require("docker"))) as (backend, _):
        api = docker.from_env().api
        container = api.create_container(backend.prepare(None, None, print).base, "true")
    with archive.open("wb") as file:
        file.writelines(api.export(container))
    api.remove_container(container)
    return archive


@pytest.fixture(scope="session", params=BACKENDS)
def backend_name(request):
    return require(request.param)


@pytest.fixture(scope="session")
def docker():
    return require("docker")


@pytest.fixture(scope="session")
def bwrap():
    return require("bwrap")


@pytest.fixture(scope="session")
def any_backend():
    """For what does not depend on the backend: the quicker one."""
    return require("docker" if problem_with("bwrap") else "bwrap")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scripted():
    from trialbox.gateway.scripted import ScriptedModel

    model = ScriptedModel()
    yield model
    model.close()


@pytest.fixture
def upstream():
    from support.upstream import Upstream

    with Upstream() as server:
        yield server
