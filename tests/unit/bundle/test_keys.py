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


@pytest.mark.parametrize("name", ["OPENAI_API_KEY", "OPENAI_API_KEY_2", "ARK_APIKEY", "NGROK_AUTHTOKEN", "db_passwd"])
def test_a_key_is_known_by_its_variable(name):
    with pytest.raises(InputError, match=name):
        KeyWatch({name: "q7Hf02mZk19xPw4Ls8"}, ())(b"key = q7Hf02mZk19xPw4Ls8")


@pytest.mark.parametrize("name", ["TOKENIZER", "OAUTH_TOKEN_URL", "GPG_KEY", "MONKEY"])
def test_other_variables_are_not_keys(name):
    assert not KeyWatch({name: "q7Hf02mZk19xPw4Ls8"}, ()).has_keys
