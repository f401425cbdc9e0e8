import re
import tomllib
from pathlib import Path

import pytest

from support import files
from support.packs import MANIFEST, SMALLEST, load, manifest, refusal
from trialbox.core.errors import InputError
from trialbox.core.pack import checklist_of, parse_checklist
from trialbox.engine.selection import select
from trialbox.settings import Settings
from trialbox.tasks.discover import find_tasks
from trialbox.tasks.project import with_requirements

START, EXPECT = {"start": "app"}, {"expect": "hi"}
PROGRAMS = {"app": {"command": "true"}, "web": {"command": "true", "port": 8000}}
CHECKLIST = "app-validate/requirement-checklist.md"


def found(*sources):
    return [(task.id, task.format) for task in find_tasks(sources)]


@pytest.mark.parametrize("sources", [["all/app"], ["all/app-validate/"], ["all"], ["all/app", "all/app-validate"]])
@pytest.mark.parametrize("stray", [None, "task.toml", "requirements.yaml", "manifest.toml", "inner/task.toml"])
def test_any_name_gives_the_one_project(sources, stray):
    files.write("all", SMALLEST | {"app/tests/a.py": "", f"app/{stray}": stray and "[[blackbox]]"})
    assert found(*sources) == [("app", "project")]


def test_other_tasks_may_have_such_names():
    files.write("all/deep", SMALLEST)
    files.task("all/input"), files.task("all/input-validate")
    assert found("all") == [("deep/app", "project"), ("input", "native"), ("input-validate", "native")]


@pytest.mark.parametrize("source", ["all", "all/app"])
@pytest.mark.parametrize(
    ("name", "hint"),
    [("app-valdiate", "'app-validate'"), ("app_validate", "'app-validate'"), ("apps-validate", "'app'")],
)
def test_a_misspelt_pack_is_an_error(source, name, hint):
    files.write("all", {path.replace("app-validate", name): text for path, text in SMALLEST.items()})
    files.task("all/app")
    [task] = find_tasks([source])
    with pytest.raises(InputError, match=f"Did you mean {hint}"):
        task.load()


def test_the_agent_gets_the_template_and_the_pack_is_private():
    task = load({"app-validate/check.py": "MARKER", "app-validate/solution/app.sh": "echo"})
    assert set(task.workspace) == {"requirements.md", "app.sh"}
    assert set(task.hidden) == {"manifest.toml", "requirement-checklist.md", "check.py"}
    assert set(task.solution) == {"app.sh"}
    assert task.prompt.endswith(SMALLEST["app/requirements.md"])
    assert [(item.id, item.text) for item in checklist_of(task)] == [("BB-001", "It greets.")]
    assert Path("projects/app-validate").resolve() in select(["projects/app"], Settings(agent=["nop"])).private


def test_only_a_dockerfiles_folder_goes_into_the_image():
    text = f'{MANIFEST}[environment]\ndockerfile = "Dockerfile"'
    task = load({"app-validate/manifest.toml": text, "app-validate/Dockerfile": "FROM x", "app-validate/a/b.py": ""})
    assert set(task.build_context) == {"Dockerfile"}


def test_another_document_replaces_the_default():
    task = load({"app-validate/solution/requirements.md": "Old."})
    Path("other.md").write_bytes(b"\xef\xbb\xbfWave.\r\nTwice.\r\n\r\n")
    other = with_requirements(task, Path("other.md"))
    assert other.prompt.endswith("\n\nWave.\nTwice.\n")
    assert "Greet" not in other.prompt
    assert other.workspace["requirements.md"].read() == other.solved["requirements.md"].read() == b"Wave.\nTwice.\n"
    assert other.ref.digest != task.ref.digest
    with pytest.raises(InputError, match="is for projects"):
        with_requirements(find_tasks([files.task()])[0].load(), Path("other.md"))


def test_files_as_windows_saves_them():
    text = MANIFEST.replace("steps =", 'scenario = "a.ndjson"\nsteps =')
    clean = SMALLEST | {"app-validate/manifest.toml": text, "app-validate/a.ndjson": '{"expect": {"a": null}}\n'}
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") + "\r\n" for path, text in clean.items()}
    seen = [(task.prompt, task.graders, checklist_of(task)) for task in map(load, (clean, saved))]
    assert seen[0] == seen[1]
    assert seen[0][1][0]["pack"]["blackbox"][0]["steps"][2]["expect"] == {"a": None}


def test_the_forms_of_a_checklist():
    text = """# Checklist
- [ ] **BB-001**: `GET /` answers,
  and soon.
- A note on UTF-8.
- SHA-256sum is no id.
1. `API-AUTH-2.1` - --force works.

| PERF-1 | It is quick. |
## AC-001 Honest

No cheating.
```
- BB-009: an example
```
"""
    assert {item.id: item.text for item in parse_checklist(text)} == {
        "BB-001": "`GET /` answers, and soon.",
        "API-AUTH-2.1": "--force works.",
        "PERF-1": "It is quick.",
        "AC-001": "Honest No cheating. ``` - BB-009: an example ```",
    }


def checked(*steps, **keys):
    return manifest(programs=PROGRAMS, blackbox=[{"id": "one", "steps": list(steps)}], **keys)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"app/requirements.md": None, "app/app.sh": None}, "its template app/ is not beside it"),
        ({"app/requirements.md": None, "app/requirement.md": "x"}, "Did you mean 'requirement.md'"),
        ({"app/requirements.md": " \n"}, "it is empty"),
        ({"app-validate/manifest.toml": None}, "no file manifest.toml"),
        ({"app-validate/manifest.toml": None, CHECKLIST: None, "app-validate/a": ""}, "no file manifest.toml"),
        ({"app-validate/solutions/a": ""}, "Did you mean 'solution'"),
        ({CHECKLIST: "- BB-002: x"}, "lacks the id BB-001"),
        ({CHECKLIST: "- BB-001: x\n- BB-001: y"}, "BB-001 is given twice"),
        ({CHECKLIST: "Nothing."}, "lists no requirement"),
        (manifest(blackbox=[{"id": "a"}], anti_cheat=[{"id": "a", "kind": "disabled_tests"}]), "2 checks have the id"),
        (manifest(blackbox=[{"id": "a", "scenario": "../app/app.sh"}]), "no file ../app/app.sh"),
        (manifest(blackbox=[{"id": "a", "scenario": "s"}]) | {"app-validate/s": "\n{"}, "s: line 2"),
        (
            manifest(blackbox=[{"id": "a", "scenario": "s"}]) | {"app-validate/s": '{"http": "GET /", "reply": null}'},
            "reply is null",
        ),
        (checked({"http": "GET /", "status": "200"}), "steps.0.status: must be a number"),
        (checked(START, EXPECT, bulid="make"), "Did you mean 'build'"),
        (checked(START, {"expect": 1, "captur": {}}), "Did you mean 'capture'"),
        (checked(START, {"send": 1, "expect": 1}), "this has send, expect"),
        (checked(START, {"expect": 1, "status": 200}), "status does not go with expect"),
        (checked(START), "manifest.toml: check one: it checks nothing"),
        (checked({"start": "ap"}, EXPECT), "step 1: 'ap' is no program"),
        (checked(START, {"start": "web"}, EXPECT), "Say which with `on`"),
        (checked(START, {"http": "GET /"}), "no started program with a port"),
        (checked(START, {"expect": "${id}"}), "no earlier step captures ${id}"),
        (checked(START, {"expect": {"a": [{"$regexp": "x"}]}}), "Did you mean '$regex'"),
        (checked(START, {"expect": {"$regex": "("}}), "not a regular expression"),
        (checked(START, {"expect": {"$min": "1"}}), "$min takes"),
        (checked({"use": "a"}, sequences={"a": [{"use": "a"}]}), "uses itself"),
        (checked(START, EXPECT, protected=["ap.sh"]), "Did you mean 'app.sh'"),
        (checked(START, EXPECT, protected=["app.sh"]) | {"app-validate/solution/app.sh": "x"}, "in the reference"),
        *(
            (checked(START, EXPECT, anti_cheat=[{"id": "a", "kind": kind}]), "it cannot fail")
            for kind in ("hardcoded_values", "disabled_tests", "protected_files")
        ),
    ],
)
def test_mistakes(changes, message):
    assert message in refusal(changes)


def test_the_manuals_example_loads():
    page = (Path(__file__).parents[3] / "docs/projects.md").read_text(encoding="utf-8")
    checklist, text = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    task = load({"app-validate/manifest.toml": text, CHECKLIST: checklist})
    weights = {table["kind"]: table["weight"] for table in task.graders}
    assert weights == {"blackbox": len(tomllib.loads(text)["blackbox"]), "checklist": 0} | dict.fromkeys(
        ("blackbox_performance", "anti_cheat"), 1
    )


def test_a_template_that_is_a_link_to_the_hosts_files_is_refused():
    files.write("all", SMALLEST)
    Path("all/app").symlink_to(Path("all/app").rename("elsewhere").resolve())
    with pytest.raises(InputError, match="leads out of its task"):
        find_tasks(["all"])[0].load()
