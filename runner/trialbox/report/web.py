"""What the `web` grader found, as tables: for a run's pages and for `arc grade`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from trialbox.core.web import Counts, WebResult
from trialbox.report.tables import Link, Table, entrant, printable
from trialbox.report.view import View


@dataclass(frozen=True)
class Graded:
    label: Sequence[str]
    folder: str
    web: WebResult

    def link(self, text: str, place: str | None) -> str:
        return Link(text, f"{self.folder}/{place}") if place else "-"


def tables_of_run(view: View) -> list[Table]:
    graded = [
        Graded((result.task, entrant(result), str(result.repeat)), result.folder, grade.web)
        for result in view.results
        for grade in result.grades
        if grade.web
    ]
    return tables_of(graded, ("task", "agent", "repeat"))


def tables_of(graded: Sequence[Graded], label: Sequence[str] = ()) -> list[Table]:
    tables = []
    for title, header, rows_of in (
        ("Web apps", "platform score|tests|features|tests' own score|failed stage|log", _score),
        ("Requirements", "requirement|name|result|tests", _requirements),
        ("Tests of no requirement", "test|result", _unmapped),
        ("Failed web tests", "test|result|error|screenshot|trace", _failed),
    ):
        rows = [list(map(printable, (*one.label, *row))) for one in graded for row in rows_of(one)]
        tables.append(Table(title, [*label, *header.split("|")], rows))
    return [table for table in tables if table.rows]


def _tests(counts: Counts) -> str:
    return f"{counts.passed_count}/{counts.passed_count + counts.failed_count}"


def _score(one: Graded) -> Iterable[Sequence[str]]:
    web, stage = one.web, one.web.failed_stage
    yield (
        f"{web.platform.score:.1f}" + " (the adapter failed)" * web.adapter_failed,
        _tests(web.own),
        f"{web.own.feature_implemented_count}/{web.own.feature_total_count}",
        f"{web.own.score:.1f}",
        stage or "-",
        one.link(f"{stage or 'tests'}.log", web.logs.get(stage or "tests")),
    )


def _requirements(one: Graded) -> Iterable[Sequence[str]]:
    for row in () if one.web.failed_stage else one.web.requirements:
        yield row.id, row.name, row.status, f"{row.passed}/{row.total}" + " (paired in order)" * one.web.paired_in_order


def _unmapped(one: Graded) -> Iterable[Sequence[str]]:
    return ((test.id, test.status) for test in one.web.tests if test.id in one.web.unmapped)


def _failed(one: Graded) -> Iterable[Sequence[str]]:
    for test in () if one.web.failed_stage else one.web.tests:
        if not test.passed:
            error = " ".join(test.error.split())
            error = error[:240] + "..." * (len(error) > 240)
            yield test.id, test.status, error, one.link("screenshot", test.screenshot), one.link("trace", test.trace)
