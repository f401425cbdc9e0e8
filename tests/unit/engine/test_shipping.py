"""What arrives is what left. Agents and tasks that need no image of their own are packed with none."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from support import files
from trialbox import loaded
from trialbox.agents.catalog import load_agent
from trialbox.bundle.creating import create
from trialbox.bundle.wheels import own_wheel
from trialbox.core.agent import AgentEntry
from trialbox.core.errors import InputError
from trialbox.core.tree import read_tree
from trialbox.core.zips import write_zip
from trialbox.engine import recorded, shipping
from trialbox.engine.wanted import wanted_by
from trialbox.sandbox.shipping import parts
from trialbox.sandbox.shipping.blobs import BlobFolder
from trialbox.settings import Settings
from trialbox.tasks.discover import find_tasks

ARC = {"main.py": "", "requirements.txt": "./pkg\n", "pkg/.DS_Store": "", "lib/node_modules/dep/index.js": ""}


@pytest.fixture
def arrive(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(shipping, "_images", lambda *_: {})
    monkeypatch.setattr(shipping, "require_carrier", lambda _: None)

    def arrive(suites, agents=(), name="a" * 12):
        blobs, settings = BlobFolder(Path("blobs")), Settings(cache_dir=tmp_path)
        shipment = shipping.pack(None, "", suites, agents, blobs, settings, print)
        holding = shipping.unpack(shipment, blobs.path, loaded.home() / name)
        (holding.folder / loaded.SHIPMENT).touch()
        return holding

    return arrive


def test_a_zip_and_a_configured_folder_stay_the_same_agents(arrive):
    write_zip(
        read_tree(Path(files.write("source", {f"top/{name}": text for name, text in ARC.items()}))), Path("z.zip")
    )
    entries = {"label": AgentEntry(adapter=files.write("far/away", {"go.sh": ""}), command="bash {adapter}/go.sh")}
    before = [load_agent("z.zip"), load_agent("label", entries=entries)]
    holding = arrive({}, before)
    Path("z.zip").unlink()
    Path("far").rename("gone")
    for after in (
        [load_agent("z"), load_agent("label", entries=entries)],
        [shipping.agent_in(holding, a) for a in before],
    ):
        assert [(one.name, one.digest) for one in after] == [(one.name, one.digest) for one in before]
        assert all(one.folder.is_relative_to(holding.folder) for one in after)
    assert len(parts.of_agent(load_agent("z"), None)) == 2


def test_a_run_finds_its_own_bundle_and_no_other_tests_of_that_name(arrive):
    def found(digest):
        task = SimpleNamespace(digest=digest)
        return recorded.sources_of(Path("run"), SimpleNamespace(request=request, tasks={"csv-totals": task}))

    shipped = find_tasks(["smoke"])[0].load()
    own = arrive({"smoke": [shipped]}).folder
    request = SimpleNamespace(tasks=[recorded.as_recorded(own / "suites/smoke", Path("run"))])
    later = arrive({"smoke": [shipped]}, name="b" * 12).folder
    assert found("any") == [str(own / "suites/smoke")]
    own.rename("one")
    later.rename("other")
    assert found(shipped.ref.digest) == [str(shipped.ref.folder.parent)]
    with pytest.raises(InputError, match="from the bundle aaaaaaaaaaaa"):
        found("stricter")


def test_an_own_adapter_cannot_take_a_shipped_name():
    with pytest.raises(InputError, match="would mean the shipped agent"):
        create(
            ["smoke"], wanted_by(["smoke"], [files.agent("basic", "")], Settings()), Path("b"), (), Settings(), print
        )


def test_the_wheel_is_watched_and_has_no_dotenv(monkeypatch):
    own = Path(files.write("adapters", {"mine/.env": "the key", "mine/agent.sh": "the script"}))
    monkeypatch.setattr("trialbox.assets.KINDS", [own])
    own_wheel(Path(), (seen := []).append)
    assert b"the script" in seen and b"the key" not in seen
