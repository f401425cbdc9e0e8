"""The closing table."""

from tabulate import tabulate

from trialbox.report import tables
from trialbox.report.view import View

MAX_FAULTS = 10


def closing_text(view: View) -> str:
    shown = [table for table in (tables.standings(view), tables.faults(view)) if table.rows]
    parts = [tabulate(shown[0].rows, shown[0].header, disable_numparse=True)]
    for faults in shown[1:]:
        parts.append(tabulate(faults.rows[:MAX_FAULTS], ["fault", *faults.header[1:]], disable_numparse=True))
        parts += [f"report.md lists all {len(faults.rows)} faults."] * (len(faults.rows) > MAX_FAULTS)
    return "\n\n".join([*parts, "\n".join([tables.conditions(view), *view.notices])])
