"""report.html: one file that needs no network."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from math import ceil
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from trialbox.report import breakdown, tables
from trialbox.report.details import details_of, packed
from trialbox.report.index import index_of
from trialbox.report.pages import tables_of
from trialbox.report.view import View

STATIC = Path(__file__).with_name("static")
MAX_ROWS = 200
_STYLES = ("theme.css", "report.css")
_SCRIPTS = ("charts.js", "parts.js", "tabs.js", "inspector.js", "grid.js", "overview.js")


def as_html(view: View) -> Iterator[str]:
    """In pieces. Whole, a large page would take several times its size in memory."""
    style, script = _joined(_STYLES), _joined(_SCRIPTS)
    environment = Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
    environment.filters["text"] = tables.printable
    return environment.from_string(_joined(["report.html.j2"])).generate(
        view=view,
        words=tables,
        tables=tables_of(view),
        max_rows=MAX_ROWS,
        method=breakdown.method(view.analysis),
        advice=_advice(view),
        policy=(
            f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
            "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
        ),
        style=style,
        script=script,
        index=packed(json.dumps(index_of(view))),
        details=details_of(view),
    )


def _joined(names: Sequence[str]) -> str:
    return "".join((STATIC / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _advice(view: View) -> str:
    """No clear difference is not the same as no difference."""
    verdict = view.analysis.verdict
    top = next((pair for pair in view.analysis.pairs if {pair.a, pair.b} == {verdict.first, verdict.second}), None)
    if not top or top.winner:
        return ""
    if top.detectable_gap is None:
        return "These are too few tasks to show any gap. Run more tasks."
    least = ceil(100 * top.detectable_gap)
    return f"That does not make them equal: this many tasks can miss a gap below about {least} points."
