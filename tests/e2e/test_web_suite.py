"""The shipped `web` suite: its apps pass, and each requirement's specs catch a defect that no other's do."""

import json
import shutil
from pathlib import Path

import pytest

from support.command import trialbox
from trialbox.assets import DATASETS
from trialbox.core.requirements import parse_tree

DEFECTS = {
    ("counter", "REQ-1"): ("<h1>Counter", "<h1>Tally"),
    ("counter", "REQ-2"): ("count - 1", "Math.max(0, count - 1)"),
    ("counter", "REQ-3"): ("reset: () => 0", "reset: () => count"),
    ("todo", "REQ-1.1"): ("get('list').trim()", "get('list')"),
    ("todo", "REQ-1.2"): ("String(text ?? '')", "String(text ?? '').replace(/<.*?>/g, '')"),
    ("todo", "REQ-1.3"): ("item.text.toLowerCase() === clean.toLowerCase()", "item.text === clean"),
    ("todo", "REQ-1.4"): ("params.name.toLowerCase()", "params.name"),
    ("todo", "REQ-2.1"): ("{ done: Boolean(done) }", "{ done: true }"),
    ("todo", "REQ-2.2"): ('<button type="button" onClick={() => setDraft(null)}>', "<button>"),
    ("todo", "REQ-2.3"): ("id !== item.id", "id > item.id"),
    ("todo", "REQ-3.1"): ("Done: (item) => item.done", "Done: () => true"),
    ("todo", "REQ-3.2"): ("(items) => items.filter((item) => !item.done)", "() => []"),
    ("booking", "REQ-1.1"): ('<a href="/bookings">', '<a href="/register">Register</a><a href="/bookings">'),
    ("booking", "REQ-1.2"): (".trim().toLowerCase()", ".trim()"),
    ("booking", "REQ-1.3"): (" && timingSafeEqual(user.hash, await hashOf(password, user.salt))", ""),
    ("booking", "REQ-1.4"): ("DELETE FROM sessions", "SELECT * FROM sessions"),
    ("booking", "REQ-2.1"): ("rooms ORDER BY name", "rooms ORDER BY seats = 4, name"),
    ("booking", "REQ-2.2"): ("room.seats >= least", "room.seats > least"),
    ("booking", "REQ-3.1"): ("isWithin($finish, 8, 18)", "isWithin($finish, 8, 17)"),
    ("booking", "REQ-3.2"): ("if (!member) return", "if (false) return"),
    ("booking", "REQ-3.3"): ("isWithin($people, 1, room.seats)", "$people > 0"),
    ("booking", "REQ-3.4"): ("finish > $start)", "finish >= $start)"),
    ("booking", "REQ-3.5"): ("ORDER BY date, start", "ORDER BY id"),
    ("booking", "REQ-3.6"): ("WHERE id = ? AND user = ?", "WHERE id >= ? AND user = ?"),
}
QUICK = [("counter", "REQ-1")]


def requirements(task):
    text = (DATASETS / "web" / task / "requirements/requirements.yaml").read_text(encoding="utf-8")
    return [node.id for node in parse_tree(text, task).leaves()]


def test_every_requirement_has_a_defect():
    tasks = [folder.name for folder in (DATASETS / "web").iterdir() if folder.is_dir()]
    assert set(DEFECTS) == {(task, name) for task in tasks for name in requirements(task)}


@pytest.mark.parametrize(
    "task, name", [pytest.param(*key, marks=() if key in QUICK else pytest.mark.proof) for key in DEFECTS]
)
def test_a_defect_fails_its_requirement_alone(any_backend, task, name):
    shutil.copytree(DATASETS / "web" / task / "solution", "app")
    right, wrong = DEFECTS[task, name]
    (path,) = (path for path in Path("app").rglob("*.*") for _ in range(path.read_text().count(right)))
    path.write_text(path.read_text().replace(right, wrong))
    done = trialbox("arc", "grade", "app", DATASETS / "web" / task, "--backend", any_backend, "--json")
    result = json.loads(done.stdout)["grades"][0]["web"]
    statuses = {one["id"]: one["status"] for one in result["requirements"] if one["id"] in requirements(task)}
    assert statuses == dict.fromkeys(requirements(task), "passed") | {name: "failed"}


@pytest.mark.proof
def test_the_suite_is_valid(backend_name):
    report = trialbox("validate", "web", "--backend", backend_name).stdout
    assert [f"(tests: {count}), and doing nothing fails" in report for count in (4, 14, 18)] == [True] * 3
