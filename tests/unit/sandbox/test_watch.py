import pytest

from support import files
from trialbox.sandbox.keeper.watch import Watch

MEMORY = 1 << 40


@pytest.mark.parametrize("cap, limit", [(MEMORY, b"memory_limit"), ("max", b"")])
def test_only_a_control_group_with_this_sandboxs_cap_is_believed(cap, limit):
    group = files.write("group", {"memory.max": f"{cap}\n", "memory.events": "oom 1\noom_kill 1\n"})
    assert Watch(1 << 20, MEMORY, [], group).reached() == limit
