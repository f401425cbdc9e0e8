"""YAML whose values know their line. Scalars stay as written, so the id 1.10 is not the number 1.1."""

from typing import Any

import yaml

from trialbox.core.yaml_text import Loader, RefusalError, parse_yaml


class Text(str):
    line: int


class Table(dict[str, Any]):
    line: int
    lines: dict[str, int]
    """Of each key."""


class _Loader(Loader):
    def text(self, node: yaml.ScalarNode) -> Text:
        text = Text(self.construct_scalar(node))
        text.line = node.start_mark.line + 1
        return text

    def table(self, node: yaml.Node) -> Table:
        if not isinstance(node, yaml.MappingNode):
            raise RefusalError("expected keys and values", node)
        lines = {key.value: key.start_mark.line + 1 for key, _ in node.value}
        table = Table((str(key), value) for key, value in self.construct_mapping(node, deep=True).items())
        table.line, table.lines = node.start_mark.line + 1, lines
        return table


for _kind in ("str", "int", "float", "bool", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _Loader.text)
_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.table)


def parse_lines(text: str, source: object) -> Any:
    return parse_yaml(text, source, _Loader)
