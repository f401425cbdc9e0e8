import pytest

from trialbox.core.errors import InputError
from trialbox.core.requirements import Scenario, Step, parse_tree

CLASSIC = """\
id: ROOT
children:
  - id: 1.1
    description: See ![page](./reference/a.png "Title")
    scenarios:
      - steps:
          - {keyword: when, content: Pressed, actor: USER}
          - {keyword: THEN}
          - {content: 3}
  - id: 1.10
    name: Ten
    dependencies: [1.1]
    children:
"""
NEWER = r"""
root:
  id: SYS
  roles: [{id: USER, name: User}]
  children:
    - {id: A, type: WORKFLOW, permissions: ALL, state_flow: [DRAFT], references: [{path: ./policy.txt}]}
    - id: B
      permissions: [USER]
      pages: [last.png]
      images: [{label: L, path: third.png}, first.png]
      description: {text: Words, image: [{id: I, reference: second.png, page: P}]}
      visual_reference: [first.png]
      scenarios:
        - id: S
          name: Named
          steps:
            - {id: 1, Given: g, Then: t, references: ['\ref[image](I)', '\ref[requirement](A)', '\ref[requirement](B)']}
"""


def problems(text):
    with pytest.raises(InputError) as caught:
        parse_tree(text, "r.yaml")
    return str(caught.value).splitlines()


def tree(*nodes):
    """The first of them is on line 3."""
    return "id: ROOT\nchildren:\n" + "".join(f"  - {node}\n" for node in nodes)


def test_the_classic_schema():
    root = parse_tree(CLASSIC, "")
    first, tenth = root.leaves()
    assert [(node.id, node.name, node.line) for node in root.walk()] == [
        ("ROOT", "ROOT", 1),
        ("1.1", "1.1", 3),
        ("1.10", "Ten", 10),
    ]
    steps = (Step("WHEN", "Pressed", "USER"), Step("GIVEN", "3"))
    assert first.scenarios == (Scenario("1.1-SCN-1", "Scenario 1", steps),)
    assert (first.images, tenth.dependencies) == (("./reference/a.png",), ("1.1",))


def test_the_newer_schema():
    a, b = parse_tree(NEWER, "").leaves()
    assert (a.permissions, a.documents, b.permissions) == (("ALL",), ("./policy.txt",), ("USER",))
    assert (b.description, b.dependencies) == ("Words", ("A",))
    assert b.images == ("first.png", "second.png", "third.png", "last.png")
    assert b.scenarios == (Scenario("S", "Named", (Step("GIVEN", "g"), Step("THEN", "t"))),)


def test_what_is_no_cycle():
    text = tree(
        "{id: A, dependencies: [A1], children: [{id: A1, dependencies: [A]}, {id: A2, dependencies: [A, B]}]}",
        "{id: B, children: [{id: B1, dependencies: [A1]}]}",
    )
    assert [node.id for node in parse_tree(text, "").leaves()] == ["A1", "A2", "B1"]


def test_shared_yaml():
    root = parse_tree(tree("&a {id: A, description: Same}", "{<<: *a, id: B}"), "")
    assert [(node.id, node.description) for node in root.leaves()] == [("A", "Same"), ("B", "Same")]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_every_mistake_is_listed_by_line(ending):
    text = tree(
        "{id: REQ-1, dependencies: [REQ-3]}",
        "id: REQ-1",
        "name: Nameless",
        "id: REQ-2\n    dependencies:\n      - REQ-1\n      - REQ_3",
        "{id: REQ-3, dependencies: [REQ-2]}",
    )
    assert problems(text.replace("\n", ending)) == [
        "r.yaml:3: dependencies form a cycle: REQ-1 -> REQ-3 -> REQ-2 -> REQ-1. Remove one of them.",
        "r.yaml:4: the id 'REQ-1' is already used on line 3. Change one.",
        "r.yaml:5: this requirement has no id. Give it one.",
        "r.yaml:9: REQ-2 depends on 'REQ_3', which is no requirement's id. Did you mean 'REQ-3'?",
    ]


@pytest.mark.parametrize(
    "text, line, message",
    [
        ("", 1, "expected the root requirement"),
        ("- id: A", 1, "expected the root requirement"),
        ("id: A\ndescription: Note: this", 2, "Quote text that holds a colon"),
        ("id: A\nchildren:\n\t- id: B", 3, "bad YAML"),
        ("id: A\nname: 'open\nmore: b", 3, "from line 2"),
        ("id: A\nchildren: []\nchildren: []", 3, "first on line 2"),
        ("id: A\nname: \x07", 2, "#x0007"),
        ("id: A\nname: !!python/name:print", 2, "bad YAML"),
        ("id: A\nname: !!map text", 2, "bad YAML"),
        ("id: A\n---\nid: B", 2, "another document"),
        ("id: A\nchildren: &x\n  - {id: B, children: *x}", 3, "inside what it stands for"),
        pytest.param("[" * 2000, 1, "nested too deeply", id="deep"),
        ("id: A\nname: [b]", 2, "name must be text"),
        ("id: A\nchildren:\n  id: B", 2, "children must be a list"),
        (tree("B"), 3, "each entry of children"),
        (tree("id: A", "{id: B, dependencies: A}"), 4, "dependencies must be a list"),
        (tree("{id: A, dependencies: [A]}"), 3, "depends on itself"),
        (tree(r"{id: A, scenarios: [{steps: [{references: ['\ref[requirement](Z)']}]}]}"), 3, "depends on 'Z'"),
        (
            tree("{id: A, children: [{id: A1, dependencies: [B]}]}", "{id: B, dependencies: [A]}"),
            3,
            "A1 -> B -> A -> A1",
        ),
        (tree("{id: A, children: [{id: A}]}", "{id: B, dependencies: [A]}"), 3, "already used"),
    ],
)
def test_one_mistake(text, line, message):
    (problem,) = problems(text)
    assert problem.startswith(f"r.yaml:{line}: ") and message in problem
