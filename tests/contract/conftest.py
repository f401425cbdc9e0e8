from dataclasses import dataclass

import pytest

from trialbox.core.limits import Limits
from trialbox.core.sandbox import Command, SandboxSpec
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture(scope="module")
def backend(backend_name):
    backend, _ = choose_backend(Settings(backend=backend_name))
    yield backend
    backend.close()


@pytest.fixture(scope="module")
def opener(backend):
    root = backend.prepare(None, None, print)
    return lambda dial=None, **limits: backend.open(SandboxSpec(root, Limits(**limits), dial))


@pytest.fixture
def sandbox(opener):
    with opener() as sandbox:
        yield sandbox


@pytest.fixture
def shell():
    def shell(sandbox, script, stdin=b"", program="bash"):
        out, err = bytearray(), bytearray()
        process = sandbox.spawn(Command([program, "-c", script], stdout=out.extend, stderr=err.extend))
        process.write(stdin)
        process.close_stdin()
        return Ran(process.wait(120), out.decode(errors="replace"), err.decode(errors="replace"))

    return shell
