"""One suite for every backend. A test of something that a backend says it does not enforce is skipped by name."""

import sys
from contextlib import closing
from dataclasses import dataclass

import pytest

from trialbox.core.layout import Places
from trialbox.core.limits import Limits
from trialbox.core.sandbox import SEAL, Command, Isolation, SandboxSpec
from trialbox.sandbox.choose import Context, choose_backend
from trialbox.sandbox.host.backend import HostBackend
from trialbox.sandbox.host.facts import this_machine
from trialbox.sandbox.presence import Presence
from trialbox.settings import Settings

BACKENDS = {
    "linux": ["docker", "bwrap", "exported", "profileless"],
    "darwin": ["docker", "seatbelt"],
    "win32": ["docker", "job"],
}[sys.platform]


@dataclass
class Ran:
    code: int
    out: str
    err: str


@dataclass
class Subject:
    backend: object
    isolation: Isolation
    root: object

    def open(self, dial=None, **limits):
        return self.backend.open(SandboxSpec(self.root, Limits(**limits), dial))

    def needs(self, guarantee):
        if guarantee not in self.isolation.enforced:
            pytest.skip(f"{self.isolation.backend} does not enforce: {guarantee}")


@pytest.fixture(scope="session", params=BACKENDS)
def subject(request, require, tmp_path_factory):
    if request.param == "profileless":
        yield from seatbelt_without_its_profile(tmp_path_factory.mktemp('a "quoted" cache\'s path'))
        return
    if request.param == "exported":
        archive, cache = request.getfixturevalue("exported_base"), tmp_path_factory.mktemp("cache")
        settings = Settings(backend=require("bwrap"), rootfs=archive, cache_dir=cache)
    else:
        settings = Settings(backend=require(request.param))
    with choose_backend(settings) as (backend, isolation):
        yield Subject(backend, isolation, backend.prepare(None, None, print))


def seatbelt_without_its_profile(cache):
    """All of the Seatbelt backend that can run without a Mac: everything but sandbox-exec."""
    from trialbox.sandbox.seatbelt.backend import ENV, Seatbelt

    context = Context(Settings(cache_dir=cache), Presence(cache))
    backend = HostBackend(context, "profileless", ENV, lambda spec, folder, _: Seatbelt([], folder, spec.limits))
    isolation = Isolation.without((*SEAL, "cpu"), backend="profileless", version="", **this_machine())
    with closing(backend):
        yield Subject(backend, isolation, backend.prepare(None, None, print))
    assert not any(cache.glob("sandboxes/*"))


@pytest.fixture
def sandbox(subject):
    with subject.open() as sandbox:
        yield sandbox


@pytest.fixture
def own_root(sandbox):
    """A sandbox with Linux namespaces."""
    if sandbox.places != Places():
        pytest.skip("this backend has no file system of its own")
    return sandbox


@pytest.fixture
def posix(sandbox):
    if sandbox.places.windows:
        pytest.skip("not on Windows")
    return sandbox


def run(sandbox, argv, stdin):
    out, err = bytearray(), bytearray()
    process = sandbox.spawn(Command(argv, stdout=out.extend, stderr=err.extend))
    process.write(stdin)
    process.close_stdin()
    code = process.wait(120)
    return Ran(code, *(data.decode(errors="replace").replace("\r\n", "\n") for data in (out, err)))


@pytest.fixture
def shell():
    return lambda sandbox, script, stdin=b"": run(sandbox, sandbox.places.shell(script), stdin)


@pytest.fixture
def python():
    return lambda sandbox, script, *arguments, stdin=b"": run(sandbox, ["python", "-c", script, *arguments], stdin)
