from pathlib import Path

from trialbox.core.sandbox import Command, SandboxSpec
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings


def test_private_paths_are_hidden_even_inside_the_systems_folders(bwrap):
    def sees(private):
        backend, _ = choose_backend(Settings(backend=bwrap), private)
        with backend.open(SandboxSpec(backend.prepare(None, None, print))) as sandbox:
            probes = ['[ -n "$(ls /usr/share)" ]', "[ -s /usr/bin/env ]"]
            return [sandbox.spawn(Command(["bash", "-c", probe])).wait() == 0 for probe in probes]

    assert sees([]) == [True, True]
    assert sees([Path("/usr/share"), Path("/usr/share/doc"), Path("/usr/bin/env")]) == [False, False]
