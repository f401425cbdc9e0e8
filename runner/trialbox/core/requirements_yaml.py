"""YAML whose values know their line. Scalars stay as written, so the id 1.10 is not the number 1.1."""

from typing import Any

import yaml

from trialbox.core.errors import InputError


class Text(str):
    line: int


class Table(dict[str, Any]):
    line: int
    lines: dict[str, int]
    """Of each key."""


class _Loader(yaml.SafeLoader):
    def text(self, node: yaml.ScalarNode) -> Text:
        text = Text(self.construct_scalar(node))
        text.line = node.start_mark.line + 1
        return text

    def table(self, node: yaml.Node) -> Table:
        if not isinstance(node, yaml.MappingNode):
            raise yaml.MarkedYAMLError(problem="expected keys and values", problem_mark=node.start_mark)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be text", problem_mark=key.start_mark)
            if key.value in lines:
                problem = f"the key {key.value!r} is already on line {lines[key.value]}. Keep one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            lines[key.value] = key.start_mark.line + 1
        table = Table((str(key), value) for key, value in self.construct_mapping(node, deep=True).items())
        table.line, table.lines = node.start_mark.line + 1, lines
        return table


for _kind in ("str", "int", "float", "bool", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _Loader.text)
_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.table)


def parse_lines(text: str, source: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        within = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        hint = " Quote text that holds a colon." * ("mapping values are not allowed" in str(error.problem))
        raise InputError(f"{source}:{line}: bad YAML: {error.problem}{within}.{hint}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{source}:{line}: bad YAML: the character #x{error.character:04x} is not allowed.") from None
    except RecursionError:
        raise InputError(f"{source}:1: bad YAML: it is nested too deeply.") from None
