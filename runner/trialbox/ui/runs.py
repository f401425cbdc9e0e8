"""Each run's state, for the page."""

import shutil
import threading
from collections import Counter
from pathlib import Path
from typing import Any

from trialbox.core.errors import InputError, code_of
from trialbox.core.results import TrialResult
from trialbox.core.runs import META
from trialbox.report.tables import entrant
from trialbox.report.view import view_of
from trialbox.stats.analysis import sample_of
from trialbox.store.folder import RESULTS, RunFolder
from trialbox.ui.choice import command_line
from trialbox.ui.launches import Launch
from trialbox.ui.standings import of_run
from trialbox.ui.watch import Watch, changed_at

Json = dict[str, Any]
LIVE = ("preparing", "running", "stopping")
_NEARLY_FULL = 20 << 20


def problem_of(error: Exception) -> Json:
    return {"code": code_of(error), "message": str(error)}


class Run:
    """Only a run that is live keeps its trials in memory."""

    def __init__(self, name: str) -> None:
        self.name, self.folder = name, RunFolder(RESULTS / name)
        self.lock = threading.RLock()
        self._watch: Watch | None = None
        self._stamp: object = None
        self._counts: Json = {}
        self._details: Json = {}

    def look(self, closely: bool = False) -> Json:
        with self.lock:
            try:
                return {"name": self.name, **self._look(closely)}
            except (InputError, OSError) as error:
                return {"name": self.name, "state": "unreadable", "problems": [problem_of(error)]}

    def _look(self, closely: bool) -> Json:
        launch, path = Launch.of(self.name), self.folder.path
        is_own = bool(launch and launch.process)
        meta_time = changed_at(path / META)
        live = is_own or bool(meta_time and self.folder.is_claimed())
        refusal = launch.refusal(meta_time) if launch else None
        stopping = bool(launch and launch.asked_to_stop)
        facts = {"command": command_line(launch.arguments), "log": launch.log()} if launch and closely else {}
        if launch and not meta_time:
            state = ("stopping" if stopping else "preparing") if live else "cancelled" if stopping else "refused"
            why = [refusal or _disk_problem(path) or {"code": "crashed", "message": launch.log()}]
            return {"state": state, "problems": why * (state == "refused"), **facts}
        stamp = (meta_time, changed_at(path / "trials"), changed_at(path / "run.jsonl"), live)
        if live or stamp != self._stamp or (closely and not self._details):
            self._watch = self._watch if live else None  # Read afresh at the end, since a regrade changes scores.
            self._read(meta_time, closely, live)
            self._watch, self._stamp = self._watch if live else None, stamp
        state = ("stopping" if stopping and is_own else "running") if live else self._counts["state"]
        if not closely:
            return {**self._counts, "state": state}
        stops = (refusal, self._details["budget"], _disk_problem(path)) if state in ("stopped", "faults") else ()
        problems = [*filter(None, stops), *self._details["problems"]]
        return {**self._counts, **self._details, **facts, "state": state, "problems": problems}

    def _read(self, meta_time: float, closely: bool, live: bool) -> None:
        watch = self._watch if self._watch and self._watch.meta_time == meta_time else Watch(self.folder)
        if not watch.refresh() and watch is self._watch and (self._details or not closely):
            return
        meta, results = watch.meta, watch.results
        sample, scores = sample_of(meta, results), Counter(one.passed for one in results if one.counts)
        faults = sum(bool(one.fault) for one in results)
        ended = scores.total() + faults
        unfinished = "faults" if sample.decided or ended == meta.trials else "stopped"
        self._watch, self._details = watch, {}
        self._counts = {
            "state": unfinished if sample.unscored else "finished",
            "started": meta.started,
            "agents": ", ".join(dict.fromkeys(agent for agent, _ in meta.entrants)),
            "total": ended if sample.decided else meta.trials,
            "done": ended,
            "passed": scores[True],
            "failed": scores[False],
            "faults": faults,
            "published": watch.published,
        }
        if closely:
            view = view_of(meta, results)
            spent = sum(use.cost_usd or 0.0 for row in view.standings for use in (row.usage, row.earlier_usage))
            if sample.unscored and not live:  # Trials that were cut off have no result, but count against the budget.
                spent = self.folder.spent()
            budget = meta.request.budget
            self._details = {
                "cost": spent or None,
                "budget": {"code": "budget_spent"} if budget and spent >= budget else None,
                "problems": _faults(results),
                "results": of_run(view),
                "latest": [_outcome(one) for one in sorted(results, key=lambda one: -one.order)[:8]],
            }


def _outcome(result: TrialResult) -> Json:
    outcome = "fault" if not result.counts else "pass" if result.passed else "fail"
    return {"task": result.task, "entrant": entrant(result), "outcome": outcome}


def _faults(results: list[TrialResult]) -> list[Json]:
    messages: dict[str, list[str]] = {}
    for result in results:
        if result.fault:
            messages.setdefault(result.fault.owner, []).append(f"{result.task}: {result.fault.message}")
    return [
        {"code": f"fault_{owner}", "count": len(all_), "message": "\n".join(list(dict.fromkeys(all_))[:3])}
        for owner, all_ in messages.items()
    ]


def _disk_problem(path: Path) -> Json | None:
    """A runner that stops for want of room can leave no note of it."""
    return {"code": "disk_full"} if shutil.disk_usage(path).free < _NEARLY_FULL else None


class Runs:
    def __init__(self) -> None:
        self._known: dict[str, Run] = {}

    def __getitem__(self, name: str) -> Run:
        return self._known.setdefault(name, Run(name))

    def listing(self) -> list[Json]:
        """The newest first. One that never started is no past run."""
        paths = [path for path in RESULTS.glob("[!.]*/") if not path.is_symlink()]
        found = [self[path.name].look() for path in paths if (path / META).exists() or Launch.of(path.name)]
        shown = [run for run in found if run["state"] not in ("refused", "cancelled")]
        return sorted(shown, key=lambda run: (run["state"] in LIVE, run.get("started", ""), run["name"]), reverse=True)
