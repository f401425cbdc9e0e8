import os

import pytest

from support import files
from trialbox.core.errors import InputError
from trialbox.settings import load_settings, variables


def test_flags_over_environment_over_dotenv_over_config_over_defaults(tmp_path, monkeypatch):
    config = "seed = 1\nrepeats = 1\njobs = 1\nmax_steps = 1\n"
    files.write(".", {"c.toml": config, ".env": "TRIALBOX_SEED=2\nTRIALBOX_REPEATS=2\nTRIALBOX_JOBS=2\nOTHER=x\n"})
    monkeypatch.setenv("TRIALBOX_SEED", "3")
    monkeypatch.setenv("TRIALBOX_REPEATS", "3")
    settings = load_settings({"seed": 0, "repeats": None, "agent": ()}, tmp_path / "c.toml")
    assert (settings.seed, settings.repeats, settings.jobs, settings.max_steps, settings.backend) == (
        0,
        3,
        2,
        1,
        "auto",
    )


def test_dotenv_as_windows_saves_it_is_read_and_not_exported():
    files.write(".", {".env": '\ufeffTRIALBOX_AGENT=codex, nop\r\n\r\nexport LAB_KEY="a b"\r\n'})
    assert load_settings({}).agent == ("codex", "nop")
    assert variables()["LAB_KEY"] == "a b" and "LAB_KEY" not in os.environ


@pytest.mark.parametrize(
    "config, dotenv, message",
    [
        ("repeat = 2", "", "c.toml: unknown key 'repeat'. Did you mean 'repeats'?"),
        (
            "[models.a]\nmodel = 'x'\nbaseurl = ''",
            "",
            "c.toml: unknown key 'models.a.baseurl'. Did you mean 'base_url'?",
        ),
        ("jobs = 0", "", "c.toml: jobs: Input should be greater than 0."),
        ("jobs = 1", "TRIALBOX_JOBS=0", "TRIALBOX_JOBS: Input should be greater than 0."),
        ("", "TRIALBOX_REPEAT=3", "unknown variable TRIALBOX_REPEAT. Did you mean 'REPEATS'?"),
        ("", "A=1\nTRIALBOX_REPEATS: 3", ".env, line 2"),
        ("_env_file = 'x'", "", "c.toml: unknown key '_env_file'."),
    ],
)
def test_a_mistake_is_named_where_it_was_made(tmp_path, config, dotenv, message):
    files.write(".", {"c.toml": config, ".env": dotenv})
    with pytest.raises(InputError) as error:
        load_settings({}, tmp_path / "c.toml")
    assert message in str(error.value)
