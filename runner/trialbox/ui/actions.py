"""What the buttons do. Each is a command that a terminal could run."""

from collections.abc import Callable, Sequence
from pathlib import Path

from trialbox.core.errors import InputError
from trialbox.report import assessment, comparison
from trialbox.report.html import as_html
from trialbox.report.publish import assessments_in, read_assessment
from trialbox.report.view import view_of
from trialbox.store.folder import new_run_path
from trialbox.ui import launches
from trialbox.ui.choice import Choice, Resuming, command_line, options
from trialbox.ui.guard import inside
from trialbox.ui.launches import Launch
from trialbox.ui.planning import plan, settings_of
from trialbox.ui.runs import LIVE, Json, Run
from trialbox.ui.standings import of_comparison
from trialbox.ui.watch import changed_at


def start(choice: Choice, shown: str | None) -> Json:
    """`shown` is the digest of the plan on the screen. The tasks or `.env` may have been edited since."""
    answer = plan(choice)
    if "problem" not in answer and shown not in (None, answer["digest"]):
        return {"problem": {"code": "plan_changed"}}
    return answer if "problem" in answer else _new_run(choice.arguments)


def demo() -> Json:
    return _new_run(lambda *out: ["demo", *out])


def _new_run(arguments: Callable[[str, str], Sequence[str]]) -> Json:
    folder = new_run_path()
    Launch.start(folder.name, arguments("--out", str(folder)))
    return {"run": folder.name}


def stop(run: Run) -> None:
    with run.lock:
        if run.look()["state"] in LIVE:
            launches.stop(run.folder.path)


def resume(run: Run, how: Resuming) -> None:
    flags = how.model_dump(exclude_defaults=True)
    settings_of(flags)
    with run.lock:
        if run.look()["state"] in LIVE:
            raise InputError(f"{run.folder.path} is running already.", "busy")
        if budget := run.folder.meta().request.budget:  # Or one in `.env` would replace the one that the form showed.
            flags.setdefault("budget", str(budget))
        Launch.start(run.name, ["resume", str(run.folder.path), *options(flags)])


def compare(runs: Sequence[Run]) -> Json:
    if not runs:
        raise InputError("no run to compare.", "bad_run")
    paths = [run.folder.path for run in runs]
    return of_comparison(comparison.compare(paths)) | {"command": command_line(["compare", *map(str, paths)])}


def newer_report(run: Run) -> str | None:
    """For a run in progress or a killed one. It is not saved, since a runner may be about to write a later one."""
    path = run.folder.path
    if run.look().get("published") and changed_at(path / "report.html") >= changed_at(path / "run.jsonl"):
        return None
    results = run.folder.results()
    assessments = assessments_in(path, results, inside)
    return "".join(as_html(view_of(run.folder.meta(), results, assessments, path)))


def assessment_page(file: Path) -> str:
    return assessment.page(read_assessment(file))
