import pytest

from trialbox.graders import schemas, searching
from unit.graders.tables import failure, link, refusal

HIDDEN = {"hidden/want.txt": b"\xef\xbb\xbfa\r\nb\r\n", "hidden/want.json": '{"n": [1, true]}'}
HIDDEN["hidden/schema.json"] = '{"type": "array", "items": {"$ref": "#/$defs/n"}, "$defs": {"n": {"minimum": 1}}}'


def table(**keys):
    return {"kind": "file", "path": "out"} | keys


@pytest.mark.parametrize(
    "keys, right, wrong, reason",
    [
        ({"exists": True}, "", None, "'out' does not exist"),
        ({"exists": False}, None, link("nowhere"), "'out' exists, and must not"),
        ({"equals": "a\nb"}, "\ufeffa\r\nb\r\n", "a\nc", "differs at line 2: 'c', expected 'b'"),
        ({"equals": ""}, "\n", "a", "differs at line 1"),
        ({"equals_file": "want.txt"}, "a\nb", link("want.txt"), "does not exist"),
        ({"contains": ["a", "b\n"]}, b"\xff\0a b", "a", "does not contain 'b\\n'"),
        ({"not_contains": "TODO"}, "done", b"\xffTODO", "contains 'TODO'"),
        ({"not_contains": "TODO"}, "", None, "does not exist"),
        ({"regex": r"^\d+$"}, "a\r\n12\r\nb", "a12", "does not match"),
        ({"regex": r"\A\d+\Z"}, "12\n", "1\n2", "does not match"),
        ({"regex": r"^$"}, "a\n\nb", "a\nb\n", "does not match"),
        ({"regex": r"b\n"}, "a\nb\n", "a\nbc", "does not match"),
        ({"json_values": {"/a~1b/0": 1}}, '\ufeff{"a/b": [1.0]}', '{"a/b": [true]}', "at /a~1b/0 is true, expected 1"),
        ({"json_values": {"/a": None}}, '{"a": null}', "{}", "has nothing at /a"),
        ({"json_file": "want.json"}, '{"n":[1,true]}', '{"n": [1, true], "m": 0}', "has the extra key 'm'"),
        ({"json_schema": {"required": ["a"]}}, '{"a": 1}', "{}", "'a' is a required property"),
        ({"json_schema_file": "schema.json"}, "[1]", "[1, 0]", "at '$[1]', 0 is less than the minimum of 1"),
    ],
)
def test_each_check_passes_and_fails(keys, right, wrong, reason):
    assert failure(table(**keys), {"out": right}, HIDDEN) is None
    assert reason in failure(table(**keys), {"out": wrong}, HIDDEN)


@pytest.mark.parametrize("target", ["sub/real", "/workspace/sub/real", "folder/../sub/./real", "folder/real"])
def test_links_inside_the_workspace_are_followed(target):
    assert failure(table(equals="x"), {"out": link(target), "folder": link("sub"), "sub/real": "x"}) is None


def test_no_link_leads_to_the_host(tmp_path):
    (tmp_path / "real").write_text("x")
    for target in (str(tmp_path / "real"), "../real", "out"):
        assert "leads nowhere" in failure(table(equals="x"), {"out": link(target), "real": "x"})


HOSTILE = {
    "deep": ("[" * 200_000 + "]" * 200_000, "nested too deeply"),
    "large": (" " * (17 << 20), "too large"),
    "binary": (b'"\xff"', "not JSON"),
    "nan": ("NaN", "not JSON"),
    "long number": ("9" * 9000, "not JSON"),
    "surrogate": ('"\\ud800"', "expected 1"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_json_fails(name):
    assert HOSTILE[name][1] in failure(table(json_values={"": 1}), {"out": HOSTILE[name][0]})


def test_a_folder_has_no_content():
    assert "is a folder" in failure(table(equals=""), {"out/inner": ""})


def test_no_document_keeps_the_runner_busy(monkeypatch):
    monkeypatch.setattr(searching, "SECONDS", 0.1)
    assert "given up" in failure(table(regex="^(a|aa)+$"), {"out": "a" * 200 + "!"})
    assert "too deep" in failure(table(json_schema={"items": {"$ref": "#"}}), {"out": "[" * 600 + "]" * 600})
    monkeypatch.setattr(schemas, "SECONDS", 0.5)
    assert "took more than" in failure(table(json_schema={"pattern": "^(a|aa)+$"}), {"out": f'"{"a" * 200}!"'})


def test_a_remote_schema_is_refused_and_never_fetched(upstream):
    upstream.verify_request = lambda *_: upstream.requests.append("connected")
    schema = {"properties": {"a": {"$ref": f"{upstream.url}/models"}}}
    assert "nothing is fetched" in refusal(table(json_schema=schema))
    with pytest.raises(Exception, match="Unresolvable"):
        schemas.violation(schema, {"a": 1})
    assert upstream.requests == []


@pytest.mark.parametrize(
    "keys, message",
    [
        ({}, "it checks nothing"),
        ({"contains": []}, "it checks nothing"),
        ({"contains": ""}, "at least 1 character"),
        ({"json_values": {}}, "json_values is empty"),
        ({"json_schema": {}}, "checks nothing"),
        ({"json_schema": {"tpye": "object"}}, "checks nothing"),
        ({"json_schema": {"type": "text"}}, "not a JSON Schema"),
        ({"json_values": {"a": 1}}, 'Write "/a"'),
        ({"json_file": "want.txt"}, "in hidden/, 'want.txt' is not JSON"),
        ({"equals_file": "wnat.txt"}, "Did you mean 'want.txt'?"),
        ({"equals": "a", "equals_file": "want.txt"}, "do not go together"),
        ({"exists": False, "equals": ""}, "must not exist"),
        ({"regex": "("}, "not a regular expression"),
        ({"path": "../out", "exists": False}, "must be a relative path"),
    ],
)
def test_bad_tables(keys, message):
    assert message in refusal(table(**keys), HIDDEN)
