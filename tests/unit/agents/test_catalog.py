import json

import pytest

from support import files
from trialbox.agents.catalog import load_agent
from trialbox.agents.launch import Invocation
from trialbox.core.errors import InputError
from trialbox.core.layout import Places
from trialbox.core.placeholders import machine_name


@pytest.mark.parametrize(
    "manifest, message",
    [
        ("env_alow = []", "unknown key 'env_alow'. Did you mean 'env_allow'?"),
        ("[home]\n'../x' = ''", "must be a plain path"),
        ("[install]\nimage = 'codx'", "Did you mean 'codex'?"),
    ],
)
def test_a_mistake_in_a_manifest(manifest, message):
    with pytest.raises(InputError) as error:
        load_agent(files.agent("mine", "", manifest))
    assert "adapter.toml" in str(error.value) and message in str(error.value)


def test_a_folder_named_oracle_gets_no_solution():
    assert load_agent("oracle").is_oracle and not load_agent(files.agent("oracle", "")).is_oracle


def test_the_pin_follows_the_version_and_the_processor():
    manifest = load_agent("codex").manifest
    assert json.loads(manifest.install.as_json(machine_name("darwin", "arm64")))["npm"] == [
        f"@openai/codex@{manifest.version}-darwin-arm64"
    ]


def test_a_models_name_cannot_break_an_agents_configuration():
    env = Invocation(load_agent("opencode").manifest, "linux/x86_64", Places(), 'a", "b {gateway}').env({}, "token")
    assert json.loads(env["OPENCODE_CONFIG_CONTENT"])["model"] == "gateway/a----b--gateway-"


@pytest.mark.parametrize(
    "command, message",
    [
        ('["bash", "{adapter}/agnet.sh"]', "Did you mean 'agent.sh'?"),
        ('["bash", "./agent.sh"]', "Write {adapter}/agent.sh"),
        ('["bash", "{adaptor}/agent.sh"]', "Did you mean '{adapter}'?"),
        ('["{adapter}/agent.sh"]', "not executable"),
        ('"bash agent.sh"', "must be a list"),
    ],
)
def test_a_command_that_could_not_start(command, message):
    with pytest.raises(InputError) as error:
        load_agent(files.write("mine", {"adapter.toml": f"command = {command}", "agent.sh": ""}))
    assert message in str(error.value)
