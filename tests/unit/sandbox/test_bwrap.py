import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import files
from trialbox.core.errors import InputError
from trialbox.core.sandbox import Command, SandboxSpec
from trialbox.sandbox.bwrap.backend import fix_for_namespaces, require_version
from trialbox.sandbox.choose import choose_backend
from trialbox.settings import Settings


def test_a_writable_system_needs_a_version_with_overlays():
    require_version("bubblewrap 0.9.0", wants_overlay=False)
    require_version("bubblewrap 0.11.0", wants_overlay=True)
    with pytest.raises(InputError, match="too old for --writable-system"):
        require_version("bubblewrap 0.9.0", wants_overlay=True)


def test_private_paths_are_hidden_even_inside_the_systems_folders(bwrap):
    def sees(private):
        with (
            choose_backend(Settings(backend=bwrap), private) as (backend, _),
            backend.open(SandboxSpec(backend.prepare(None, None, print))) as sandbox,
        ):
            probes = ['[ -n "$(ls /usr/share)" ]', "[ -s /usr/bin/env ]"]
            return [sandbox.spawn(Command(["bash", "-c", probe])).wait() == 0 for probe in probes]

    assert sees([]) == [True, True]
    assert sees([Path("/usr/share"), Path("/usr/share/doc"), Path("/usr/bin/env")]) == [False, False]


@pytest.mark.parametrize(
    "settings, fix",
    [
        (
            {"kernel/apparmor_restrict_unprivileged_userns": "1\n"},
            "apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict",
        ),
        ({"user/max_user_namespaces": "0\n"}, "sysctl user.max_user_namespaces=15000"),
        ({"kernel/apparmor_restrict_unprivileged_userns": "0\n"}, "privileged"),
    ],
)
def test_the_fix_fits_the_kernels_settings(tmp_path, settings, fix):
    files.write(tmp_path, settings)
    assert fix in fix_for_namespaces(tmp_path)


@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="only root can mount")
def test_sandboxes_start_while_the_hosts_mounts_come_and_go(bwrap, tmp_path):
    churn = """import ctypes, os, time
libc = ctypes.CDLL(None)
while not os.path.exists("stop"):
    os.mkdir("m"), libc.mount(b"none", b"m", b"tmpfs", 0, None), time.sleep(0.002), libc.umount(b"m"), os.rmdir("m")
"""
    with choose_backend(Settings(backend=bwrap)) as (backend, _), subprocess.Popen([sys.executable, "-c", churn]):
        try:
            spec = SandboxSpec(backend.prepare(None, None, print))
            for _ in range(30):
                with backend.open(spec) as sandbox:
                    assert sandbox.spawn(Command(["true"])).wait() == 0
        finally:
            (tmp_path / "stop").touch()
