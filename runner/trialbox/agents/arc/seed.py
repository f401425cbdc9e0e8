"""What the platform lays out before an adapter starts: the requirements' copy, and `.arc/`."""

import json
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import yaml

from trialbox.core.errors import InputError
from trialbox.core.requirements import Node, parse_tree
from trialbox.core.tree import FOLDER, Tree, file_of, overlay

TREE = "requirements.yaml"
_EMPTY_TABLES = ("interfaces", "tests", "call_edges", "node_states", "node_contracts")


def tree_in(requirements: Tree) -> Node | None:
    """On another kind of task, a folder of this name may hold anything."""
    with suppress(InputError, UnicodeDecodeError, KeyError):
        return parse_tree(requirements[TREE].read().decode("utf-8-sig"), TREE)
    return None


def from_prompt(prompt: str) -> Tree:
    """The requirements of a task that has none: one, whose description is the prompt."""
    leaf = {"id": "REQ-1", "name": "The task", "type": "ATOMIC", "description": prompt, "dependencies": []}
    root = {"id": "ROOT", "name": "Task", "type": "FOLDER", "deliverable": "as described", "children": [leaf]}
    texts = {TREE: yaml.safe_dump(root, sort_keys=False), "requirements.md": prompt, "prerequisites.md": ""}
    return {name: file_of(text.encode()) for name, text in texts.items()} | {"assets": FOLDER, "reference": FOLDER}


def arc_folder(root: Node) -> Tree:
    above = {child.id: node.id for node in root.walk() for child in node.children}
    scenarios = {
        one.id: {"scenario_id": one.id, "name": one.name, "req_id": node.id, "steps": list(map(asdict, one.steps))}
        for node in root.walk()
        for one in node.scenarios
    }
    requirements = {
        node.id: {
            "req_id": node.id,
            "name": node.name,
            "description": node.description,
            "visual_reference": node.images,
            "scenarios": list(map(asdict, node.scenarios)),
            "parent_id": above.get(node.id),
            "children_ids": [child.id for child in node.children],
            "dependencies": node.dependencies,
        }
        for node in root.walk()
    }
    seeded: dict[str, Any] = {"requirements": requirements, "scenarios": scenarios}
    files = {f"traceability/{name}.json": seeded.get(name, {}) for name in (*seeded, *_EMPTY_TABLES)}
    files["traceability-seed.json"] = {"roles": [], **{name: list(rows.values()) for name, rows in seeded.items()}}
    tables = {name: file_of(json.dumps(value, indent=2).encode() + b"\n") for name, value in files.items()}
    return overlay(tables, {"runner-events.jsonl": file_of(b"")})
