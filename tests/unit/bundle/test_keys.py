import pytest

from trialbox.bundle.keys import KeyWatch
from trialbox.core.errors import InputError

KEY = "sk-made-up-0123456789"


@pytest.mark.parametrize("size", [1, 7, 30, 1000])
@pytest.mark.parametrize("name, named", [("OPENAI_API_KEY", None), ("HF_TOKEN", None), ("MINE", "MINE")])
def test_a_key_is_found_however_the_stream_is_cut(name, named, size):
    watch, data = KeyWatch({name: KEY}, [named]), f"{'x' * 20}{KEY}x".encode()
    with pytest.raises(InputError, match=f"the value of {name}") as refusal:
        for start in range(0, len(data), size):
            watch(data[start : start + size])
    assert KEY not in str(refusal.value)


def test_stand_ins_paths_and_other_variables_are_no_keys():
    assert not KeyWatch({"OPENAI_API_KEY": "EMPTY", "SSL_KEY": "/etc/ssl/private/key.pem", "MONKEY": KEY}, []).has_keys
