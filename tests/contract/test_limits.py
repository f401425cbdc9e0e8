"""Reaching a limit ends the sandbox's processes and is named, even if only a child reached it."""

import pytest

IN_A_CHILD = "import subprocess, sys, time; subprocess.run([sys.executable, '-c', sys.argv[1]]); time.sleep(60)"
HOG = "import time; hoard = b'x' * (600 << 20); time.sleep(60)"
CROWD = """import subprocess, sys, time
nap = ["sleep", "60"] if sys.platform != "win32" else [sys.executable, "-c", "import time; time.sleep(60)"]
crowd = [subprocess.Popen(nap) for _ in range(100)]
"""
FILLER = "import os, sys; open(os.path.expanduser(%r), 'wb').write(os.urandom(20 << 20))"


@pytest.mark.parametrize(
    "guarantee, limits, script, stop",
    [
        ("memory", {"memory_mb": 200}, HOG, "memory_limit"),
        ("processes", {"processes": 30}, CROWD, "process_limit"),
        ("disk", {"workspace_mb": 4}, FILLER % "filler", "disk_limit"),
        ("disk", {"scratch_mb": 4}, FILLER % "~/filler", "disk_limit"),
    ],
    ids=["memory", "processes", "workspace", "scratch"],
)
def test_a_limit_is_named_and_ends_no_other_sandbox(subject, sandbox, python, guarantee, limits, script, stop):
    subject.needs(guarantee)
    with subject.open(**limits) as limited:
        python(limited, "open('kept', 'w').write('work')")
        assert limited.exceeded is None
        assert (python(limited, IN_A_CHILD, script).code, limited.exceeded) == (137, stop)
        limited.kill()
        assert limited.get(limited.places.workspace, {}).tree["kept"].read() == b"work"
    assert (python(sandbox, "print('alive')").out, sandbox.exceeded) == ("alive\n", None)


def test_memory_that_several_hold_between_them_counts(subject, python):
    subject.needs("memory")
    hold = "import time; hoard = b'x' * (80 << 20); time.sleep(60)"
    with subject.open(memory_mb=200) as sandbox:
        python(
            sandbox,
            "import subprocess as s, sys; [s.Popen([sys.executable, '-c', sys.argv[1]]) for _ in 'abcd'][0].wait()",
            hold,
        )
        assert sandbox.exceeded == "memory_limit"


def test_memory_that_forks_share_counts_once(subject, own_root, python):
    script = "import os, time; hoard = b'x' * (100 << 20); os.fork(); os.fork(); os.fork(); time.sleep(0.4)"
    with subject.open(memory_mb=300) as sandbox:
        assert (python(sandbox, script).code, sandbox.exceeded) == (0, None)


def test_the_kernel_itself_stops_a_fork_storm_and_a_filler(subject, own_root, python):
    storm = "import os, time\nfor _ in range(500):\n    os.fork() or (os.write(1, b'.'), time.sleep(60), os._exit(0))"
    with subject.open(processes=40) as sandbox:
        assert len(python(sandbox, storm).out) < 50
    with subject.open(workspace_mb=4) as sandbox:
        python(sandbox, FILLER % "filler")
        assert sandbox.get("/workspace", {}).tree["filler"].size == 4 << 20


def test_processors(subject, python):
    """The kernel's quota is an upper bound, so a busy machine cannot fail this."""
    subject.needs("cpu")
    script = "import time\nend = time.monotonic() + 2\nwhile time.monotonic() < end: pass\nprint(time.process_time())"
    with subject.open(cpus=0.2) as sandbox:
        assert float(python(sandbox, script).out) < 0.8
