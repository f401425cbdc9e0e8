from pathlib import Path

import pytest

from support import files
from trialbox.core.documents import read_document, read_stored
from trialbox.core.errors import InputError
from trialbox.engine.selection import select
from trialbox.settings import load_settings, variables

TABLE = {"a": "日本\né\n", "b": [1]}
TEXTS = {
    "a.toml": 'a = """\n日本\né\n"""\nb = [1]\n',
    "a.json": '{"$schema": "x",\n"a": "日本\\né\\n",\n"b": [1]}\n',
    "a.YAML": "a: |\n  日本\n  é\nb: [1]\n",
}


def read(name, content):
    files.write("tài liệu", {name: content})
    return read_document(Path("tài liệu", name))


def refusal(*sources, **flags):
    with pytest.raises(InputError) as caught:
        select(sources, load_settings(flags))
    return str(caught.value).replace(f"{Path.cwd()}/", "")


@pytest.mark.parametrize("name", TEXTS)
def test_as_windows_saves_it(name):
    assert read(name, "\ufeff" + f"\n{TEXTS[name]}\n\n".replace("\n", "\r\n")) == read(name, TEXTS[name]) == TABLE


def test_yaml_values_are_what_they_look_like():
    text = 'a: [010, 1:30, 2024-01-02, =, 1e-6, 0, 0.5, 0x10, 1_000, "1e3", "\\ud83d\\ude00", true]'
    assert read("a.yaml", text)["a"] == ["010", "1:30", "2024-01-02", "=", 1e-6, 0, 0.5, 16, 1000, "1e3", "😀", True]


def test_yaml_anchors_and_merges_work():
    assert read("a.yaml", "a: &a {x: 1}\nb: &b {<<: *a, x: 2}\nc: {<<: *b}")["c"] == {"x": 2}


@pytest.mark.parametrize("name, form", [("a.toml", "a = {}"), ("a.json", '{{"a": {}}}'), ("a.yaml", "a: {}")])
def test_a_hundred_levels_and_no_more(name, form):
    assert read(name, form.format("[" * 99 + "1" + "]" * 99))
    with pytest.raises(InputError, match="beyond 100 levels"):
        read(name, form.format("[" * 100 + "1" + "]" * 100))


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.toml", b"\xef\xbb\xbfa = 1\n\n# caf\xe9", "a.toml: not UTF-8 text (line 3)"),
        ("a.yaml", "a: 1".encode("utf-16-le"), "a.yaml: not UTF-8 text"),
        ("a.toml", "a = 1\na = 2\n", "line 2, column 6). A key or table is given twice"),
        ("a.toml", 'a = "C:\\Users"', "in single quotes"),
        ("a.toml", "a = 1\nb =\u00a01", "Line 2 has a no-break space"),
        ("a.json", "```json\n{}\n```", "Line 1 has a Markdown fence"),
        ("a.json", '{"a": ["\\u0000"], "b": "\\ud800"}', "'a.0': it holds a NUL"),
        ("a.yaml", "a:\u00a01\nb: 2", "Line 1 has a no-break space"),
        ("a.yaml", "a: 1\nb: 2\na: 3", "a.yaml:3: bad YAML: the key 'a' is given twice, first on line 1"),
        ("a.yaml", "a:\n\t- b", "Indent with spaces"),
        ("a.yaml", "a: 1\nb: !!bool x", "a.yaml:2: bad YAML: this is no valid bool"),
        ("a.yaml", "a: &a [*a]", "*a is inside what it stands for"),
    ],
)
def test_a_mistake(name, content, message):
    with pytest.raises(InputError) as caught:
        read(name, content)
    assert message in str(caught.value)


def test_a_stored_file_is_not_held_to_the_rules_for_written_ones():
    files.write(".", {"result.json": '{"reason": "\\u0000"}'})
    assert read_stored(Path("result.json")) == {"reason": "\0"}


def test_every_mistake_of_tasks_and_agents_is_listed_at_once():
    table = "descripton = ''\n" + files.TASK.replace("command", "comand")
    files.task("set/a", {"task.toml": table, "prompt.md": None, "promt.md": "x"})
    files.task("set/b", {"task.toml": files.TASK.replace('"tests"', '"TESTS"')})
    files.write("one", {"adapter.toml": "command = ['x']\nmodel = 'requierd'\nversion = 1.10"})
    files.write("two", {"adapter.toml": "protocol = 'comand'\ncommand = ['', '{adaptr}/x']\nenv = {'A=b' = ''}"})
    assert refusal("set", agent=["one", "two"]).splitlines() == [
        "set/a/task.toml: unknown key 'descripton'. Did you mean 'description'?",
        "set/a/task.toml: grader 1: unknown key 'comand'. Did you mean 'command'?",
        "set/a/prompt.md: No such file or directory. Did you mean 'promt.md'?",
        "set/b/task.toml: grader 1: unknown kind 'TESTS'. Did you mean 'tests'?",
        "one/adapter.toml: version: must be text. Put it in quotes.",
        "one/adapter.toml: model: Input should be 'required', 'optional' or 'none'. Did you mean 'required'?",
        "two/adapter.toml: unknown protocol 'comand'. Did you mean 'command'?",
        "two/adapter.toml: env: 'A=b' is no variable's name. Write NAME = \"value\".",
        "two/adapter.toml: command: its first word is empty. Name a program.",
        "two/adapter.toml: command: unknown mark {adaptr}. Did you mean '{adapter}'?",
    ]


def test_every_mistake_of_the_settings_is_listed_at_once():
    files.write(".", {".env": "TRIALBOX_REPEAT=2\nTRIALBOX_SEED=x", "c.yaml": "max_cost: yes\ntime_limit: 1:30"})
    with pytest.raises(InputError) as caught:
        load_settings({"jobs": 0}, Path("c.yaml"))
    starts = ["unknown variable TRIALBOX_REPEAT", "c.yaml: max_cost", "TRIALBOX_SEED", "--jobs", "c.yaml: time_limit"]
    assert all(line.startswith(start) for line, start in zip(str(caught.value).splitlines(), starts, strict=True))


def test_dotenv_fills_in_names_and_gives_true_line_numbers(monkeypatch):
    monkeypatch.setenv("OUTER", "o")
    files.write(".", {".env": "FIRST=é\nSECOND=${FIRST}${OUTER}${ABSENT:-d}$x\n"})
    assert variables()["SECOND"] == "éod$x"
    files.write(".", {".env": "A=1\n\n\nB: 2\nC 3\n"})
    with pytest.raises(InputError, match=r"line 4: .*\n.*line 5: "):
        variables()


@pytest.mark.parametrize(
    "content, message",
    [
        ({"task.toml.txt": "", "prompt.md": ""}, "task.toml.txt: a task has no file of this name. Did you mean"),
        ({"tasks.toml": "", "prompt.md": ""}, "Did you mean 'task.toml'?"),
        ({"TASK.TOML": "", "Prompt.md": ""}, "Did you mean"),
        ({"prompt.md": ""}, "it looks like a task, but has no task.toml"),
        ({"instruction.md": "", "environment/Dockerfile": ""}, "it looks like a task, but has no task.toml"),
        ({"requirements.yml": "id: A", "tests/A.spec.ts": ""}, "Did you mean 'requirements.yaml'?"),
        ({"requirements.yaml": "id: A".encode("utf-16")}, "not UTF-8"),
        (files.CALC | {"more/task.toml": "", "more/prompt.md": ""}, "more is a task inside a task"),
    ],
)
def test_what_was_meant_as_a_task_is_never_passed_over(content, message):
    files.task("set/good")
    files.write("set/bad", content)
    assert message in refusal("set")
    assert list(select(["set"], load_settings({"task": "!bad"})).tasks) == ["good"]


def test_other_folders_are_not_taken_for_tasks():
    files.task("set/good")
    files.write("set/role", {"requirements.yml": "- src: x", "tests/test.yml": ""})
    files.write("set/tool", {"requirements.txt": "", "tasks.py": "", "prompts.md": "", "tests/test_a.py": ""})
    assert list(select(["set"], load_settings({})).tasks) == ["good"]


def test_hidden_tests_behind_a_broken_link_are_missed():
    Path(files.task(changes={"hidden/tests/test_hidden.py": None}), "hidden").symlink_to("gone")
    assert "hidden is a link to nothing" in refusal("calc")


def test_a_task_is_found_however_its_accents_are_stored():
    files.task("set/cafe\u0301")
    assert len(select(["set"], load_settings({"task": "caf\u00e9"})).tasks) == 1
