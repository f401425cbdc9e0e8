"""The outputs that people read."""

import re
from pathlib import Path

from jinja2 import Environment

from trialbox.report import tables
from trialbox.report.view import View

METHOD = (
    "The pass rate is the mean over tasks of each task's share of passing repeats, and its interval is Wilson's with "
    "the task as the unit. A trial with a fault has no score and is in no rate."
)


def _tables(view: View) -> list[tables.Table]:
    return [table for table in (tables.standings(view), tables.faults(view), tables.trials(view)) if table.rows]


def html(view: View) -> str:
    source = Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True).from_string(source)
    return template.render(view=view, tables=_tables(view), conditions=tables.conditions(view), method=METHOD)


def markdown(view: View) -> str:
    parts = ["# trialbox report", *(f"**{notice}**" for notice in view.notices), tables.conditions(view), METHOD]
    for table in _tables(view):
        lines = [table.header, ["---"] * len(table.header), *([_as_text(cell) for cell in row] for row in table.rows)]
        parts += [f"## {table.title}", "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    return "\n\n".join(parts) + "\n"


def _as_text(cell: str) -> str:
    return (
        re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", cell).replace("&", "&amp;").replace("<", "&lt;")
    )
