"""Writes the JSON Schemas of the files that people write, from the models that read them: schemas.py docs/schemas"""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from trialbox import registry
from trialbox.core.frozen import Frozen

Schema = dict[str, Any]
DIALECT = GenerateJsonSchema.schema_dialect
TEXT, NOTHING = {"type": "string"}, {"type": "null"}
SCALAR = {"type": ["string", "integer"]}
OTHER_FORMS: dict[str, list[Schema]] = {
    "core.agent._names": [TEXT],
    "core.agent._words": [TEXT],
    "core.price._listed": [TEXT, {"type": "array", "minItems": 3, "maxItems": 4}],
    "graders.keys._as_list": [TEXT],
    "settings.keys._judge": [TEXT],
    "settings.keys._split": [TEXT],
    "tasks.one_file_keys._command": [{"type": "array", "items": TEXT, "minItems": 1}],
    "tasks.one_file_keys._list": [SCALAR, NOTHING],
    "tasks.one_file_keys._table": [NOTHING],
    "tasks.one_file_keys._tests": [SCALAR, NOTHING, {"const": True}],
    "tasks.one_file_keys._text": [SCALAR, {"type": "object", "minProperties": 1, "maxProperties": 1}],
}
"""What each BeforeValidator takes besides its field's own type. Declared on the fields, they would slow every start."""


class Generator(GenerateJsonSchema):
    def function_before_schema(self, schema: Any) -> Schema:
        function = schema["function"]["function"]
        name = f"{function.__module__}.{function.__name__}".removeprefix("trialbox.")
        return {"anyOf": [super().function_before_schema(schema), *OTHER_FORMS[name]]}

    def dict_schema(self, schema: Any) -> Schema:
        made = super().dict_schema(schema)
        return made | {"additionalProperties": False} if "patternProperties" in made else made

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_of(title: str, top: type[BaseModel], *others: type[BaseModel]) -> tuple[Schema, list[Schema]]:
    """With a reference to each of the others."""
    models = (top, *others)
    found, whole = models_json_schema([(model, "validation") for model in models], schema_generator=Generator)
    first, *references = (found[model, "validation"] for model in models)
    schema = whole["$defs"].pop(first["$ref"].rpartition("/")[2])
    schema["properties"]["$schema"] = TEXT
    schema.pop("description", None)
    return {"$schema": DIALECT, **schema, "title": f"A trialbox {title}", **whole}, references


def task() -> Schema:
    from trialbox.tasks.assembling import TaskFile

    kinds = registry.names("graders")
    schema, tables = schema_of("task", TaskFile, *(registry.load("graders", kind) for kind in kinds))
    schema["properties"]["graders"]["items"] = {
        "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": kinds}},
        "allOf": [
            {"if": {"required": ["kind"], "properties": {"kind": {"const": kind}}}, "then": table}
            for kind, table in zip(kinds, tables, strict=True)
        ],
    }
    # An ARC task has the same keys, and needs none.
    keys = {key: schema.pop(key) for key in ("type", "properties", "additionalProperties")}
    return {"$schema": DIALECT, "$ref": "#/$defs/Task", **schema, "$defs": schema["$defs"] | {"Task": keys}}


def adapter() -> Schema:
    from trialbox.core.agent import Manifest

    schema, _ = schema_of("adapter", Manifest)
    schema["properties"]["protocol"]["enum"] = registry.names("protocols")
    schema["if"] = {"required": ["protocol"], "properties": {"protocol": {"enum": ["arc", "control"]}}}
    return schema | {"else": {"required": ["command"], "properties": {"command": {"minItems": 1}}}}


def config() -> Schema:
    from trialbox.settings.keys import Judge, Settings
    from trialbox.settings.loading import CommandAgent

    schema, [agent, judge] = schema_of("configuration", Settings, CommandAgent, Judge)
    schema["properties"]["agent"]["anyOf"].append(agent)
    for outer, model, table in (("agent", CommandAgent, agent), ("judge", Judge, judge)):
        schema["properties"] |= {
            f"{outer}.{key}": {"$ref": f"{table['$ref']}/properties/{key}"} for key in model.model_fields
        }
    return schema


def main(folder: Path) -> None:
    Frozen.model_config["use_attribute_docstrings"] = True  # Before any model is defined.
    from trialbox.core.pack import Manifest
    from trialbox.tasks.one_file_keys import OneFile

    schemas = {
        "task": task(),
        "arc-task": {"$schema": DIALECT, "title": "An ARC task's task.toml", "$ref": "task.schema.json#/$defs/Task"},
        "one-file-task": schema_of("one-file task", OneFile)[0],
        "pack": schema_of("project's manifest.toml", Manifest)[0],
        "adapter": adapter(),
        "config": config(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, schema in schemas.items():
        (folder / f"{name}.schema.json").write_bytes(json.dumps(schema, indent=1).encode() + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
