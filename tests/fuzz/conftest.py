import pytest

from trialbox.core.sandbox import SandboxSpec
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings


@pytest.fixture(scope="module")
def sandbox(any_backend):
    """One for all examples, so whatever ends it fails them."""
    with (
        choose_backend(Settings(backend=any_backend)) as (backend, _),
        backend.open(SandboxSpec(backend.prepare(None, None, print))) as opened,
    ):
        yield opened
