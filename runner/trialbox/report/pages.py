"""The outputs that people read."""

import re
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment

from trialbox.report import tables, web
from trialbox.report.view import View

METHOD = (
    "The pass rate is the mean over tasks of each task's share of passing repeats, and its interval is Wilson's with "
    "the task as the unit. A trial with a fault has no score and is in no rate."
)


def _tables(view: View) -> list[tables.Table]:
    every = (tables.standings(view), tables.faults(view), tables.trials(view), *web.tables_of_run(view))
    return [table for table in every if table.rows]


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
    if isinstance(cell, tables.Link):
        return f"[{cell}]({quote(cell.target)})"
    return (
        re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", cell).replace("&", "&amp;").replace("<", "&lt;")
    )
