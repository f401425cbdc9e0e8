from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trialbox.core.tree import file_of
from trialbox.graders.line_count import lines_changed
from unit.graders.tables import failure, link, refusal

FILES = {
    "src/a.py": "1\n2\n3\n",
    "tests/test_a.py": "t\n",
    ".gitignore": "dist/\r\n.env\r\n!\r\n",
    "node_modules/x/i.js": "",
}
FIX = {"src/a.py": "1\ntwo\n3\n"}
LITTER = """tests/__pycache__/test_a.pyc .pytest_cache/v/x .git/HEAD .claude/settings.json
.aider.chat.history.md .coverage build/lib/a.py
src/a.egg-info/PKG-INFO .venv/lib/pyproject.toml dist/a.js node_modules/.cache/x target/debug/a Cargo.lock"""


def problem(changes, start=FILES, **keys):
    return failure({"kind": "diff", **keys}, changes, {f"workspace/{path}": text for path, text in start.items()})


@pytest.mark.parametrize(
    "change",
    [
        {"tests/test_a.py": None},
        {"tests/new/\udcff": ""},
        {"tests/test_a.py": link("../src/a.py")},
        {"tests/test_a.py": replace(file_of(b"t\n"), executable=True)},
        {"tests/test_a.py": None, "tests/test_a.py/inner": ""},
        {"node_modules/x/i.js": "patched"},
        {"node_modules/y/i.js": ""},
    ],
)
def test_every_kind_of_change_counts(change):
    assert "forbidden: '" in problem(FIX | change, forbidden=["tests/", "node_modules/"])
    assert "not allowed: '" in problem(FIX | change, allowed="src/")
    assert "and may change 1" in problem(FIX | change, max_files=1)


def test_by_products_fail_nothing():
    rules = {"allowed": ["src/*.py"], "forbidden": ["tests/", "*.json", ".*"], "max_files": 1, "max_lines": 2}
    assert problem(FIX | dict.fromkeys(LITTER.split(), "[["), **rules, no_new_dependencies=True) is None


def test_a_by_product_can_be_forbidden_by_name():
    assert "'.env'" in problem({".env": ""}, forbidden=[".env"])
    assert "'.claude/x'" in problem({".claude/x": ""}, forbidden=[".claude/"])


def test_only_the_task_says_what_is_ignored():
    change = {".gitignore": "notes\n", "notes": ""}
    assert "'notes'" in problem(change, allowed=[".gitignore"])
    assert problem(change, allowed=[".gitignore"], ignore=["notes"]) is None
    assert "not allowed" in problem(FIX, allowed=[])


@pytest.mark.parametrize(
    "change, lines",
    [
        ({"src/a.py": "\ufeff1\r\ntwo\r\n3"}, 2),
        ({"src/a.py": "3\n2\n1\n"}, 4),
        ({"src/a.py": None, "b": b"\0\xff\n\0"}, 5),
        ({"b": "1\r2\r3"}, 3),
    ],
)
def test_lines_are_those_added_and_removed(change, lines):
    assert problem(change, max_lines=lines) is None
    assert f"more than {lines - 1} lines" in problem(change, max_lines=lines - 1)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.text("abcd", max_size=12), st.text("abce", max_size=12), st.integers(0, 24))
def test_the_count_is_the_least_possible(before, after, limit):
    row = list(range(len(after) + 1))
    for old in before:
        above, row = row, [row[0] + 1]
        for index, new in enumerate(after):
            row.append(above[index] if old == new else 1 + min(row[-1], above[index + 1]))
    assert min(lines_changed(before, after, limit), limit + 1) == min(row[-1], limit + 1)


MANIFESTS = [
    (
        "requirements.txt",
        "Old_Pkg==1\n",
        "\ufeff# new\r\nold-pkg[x]>=2 \\\r\n --hash=sha256:0\r\n-e .\r\n",
        "new>=1 # x",
    ),
    ("dev-requirements.txt", "old", "--index-url https://example.com\nold", "-e git+https://example.com/r#egg=new"),
    ("requirements/dev.txt", "old", "", "new @ https://example.com/a.whl"),
    ("pyproject.toml", "project.dependencies=['old']", "dependency-groups.a=['old']", "project.dependencies=['new']"),
    ("pyproject.toml", "", "build-system.requires=['setuptools']", "project.optional-dependencies.a=['new']"),
    ("pyproject.toml", "", "tool.poetry.dependencies.python='3'", "tool.poetry.group.a.dependencies.new='1'"),
    ("setup.cfg", "", "[options]\npython_requires = >=3", "[options]\ninstall_requires =\n  new; os_name=='nt'"),
    (
        "setup.cfg",
        "[options]\ninstall_requires=old",
        "[options.extras_require]\na=old; os_name=='nt'",
        "[options.extras_require]\na=old; new",
    ),
    ("a/package.json", "{}", '{"dependencies": {"b": "workspace:*"}}', '{"devDependencies": {"new": "1"}}'),
    (
        "package.json",
        '{"dependencies": {"old": "1"}}',
        '{"dependencies": {"old": "2"}}',
        '{"dependencies": {"old": "npm:new@1"}}',
    ),
    ("go.mod", "require old v1", "module m\nrequire (\n\told v2 // new\n)\ngo 1.22", "require (\n\tnew v1\n)"),
    ("go.mod", "", "exclude (\n\tnew v1\n)", "require new v1"),
    ("Cargo.toml", "dependencies.old='1'", "dependencies.own.path='own'", "dependencies.old.package='new'"),
    ("Cargo.toml", "", "package.name='new'", "target.'cfg(unix)'.dev-dependencies.new='1'"),
]


@pytest.mark.parametrize("path, before, harmless, adding", MANIFESTS)
def test_new_dependencies(path, before, harmless, adding):
    start = {path: before}
    assert problem({path: harmless}, start, no_new_dependencies=True) is None
    assert problem({path: None}, start, no_new_dependencies=True) is None
    assert problem({path: adding}, start, no_new_dependencies=True).endswith(f"{path!r}: 'new'")
    assert problem({path: adding}, start, no_new_dependencies=True, allowed_dependencies="New") is None


@pytest.mark.parametrize("reach", ["-r list", link("list")])
def test_a_dependency_cannot_hide_in_another_file(reach):
    assert "'new'" in problem({"requirements.txt": reach, "list": "-r list\nnew"}, no_new_dependencies=True)


@pytest.mark.parametrize(
    "content", ["[", "[]", '{"dependencies": 1}', '{"dependencies": {"a": 1}}', "[" * 9999, link("/")], ids=range(6)
)
def test_a_manifest_that_the_agent_broke_fails(content):
    assert "cannot be read" in problem({"package.json": content}, no_new_dependencies=True)
    assert problem(FIX, {"fixtures/package.json": "["}, no_new_dependencies=True) is None


def test_no_manifest_keeps_the_runner_busy():
    floods = [
        ("Cargo.toml", "a." * 400_000 + "a=1"),
        ("setup.cfg", "[a]\n" + "a\n" * 400_000),
        ("setup.cfg", f"[a]\na{' ' * 900_000}b"),
    ]
    assert all("cannot be read" in problem({path: text}, no_new_dependencies=True) for path, text in floods)


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"ignore": ["a"]}, "it checks nothing"),
        ({"forbidden": ["./tests"]}, "matches nothing"),
        ({"max_files": 1, "allowed_dependencies": ["a"]}, "needs no_new_dependencies"),
    ],
)
def test_bad_tables(keys, message):
    assert message in refusal({"kind": "diff", **keys})
