"""What every output shows. Its text is as it came, and each output makes it safe."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from trialbox.core.assessment import Assessment
from trialbox.core.results import TRIVIAL, RunMeta, TrialResult
from trialbox.core.usage import Usage
from trialbox.report.standing import Standing, standing_of
from trialbox.stats.analysis import Analysis, analyse
from trialbox.stats.figures import Cell

SCRIPTED_NOTICE = "The model was scripted. These results test the machinery and say nothing about any agent or model."
SCRIPTED_JUDGE = "The judge was scripted. Its grades test the machinery and say nothing about any work."
SCRIPTED_DRIVER = (
    "The driver was scripted. Its decisions and reviews test the machinery and say nothing about any work."
)


@dataclass(frozen=True)
class View:
    path: Path
    """The run's folder."""
    meta: RunMeta
    results: Sequence[TrialResult]
    analysis: Analysis
    standings: Sequence[Standing]
    """The highest pass rate first."""
    cells: Mapping[str, Mapping[str, Cell]]
    """Every trial, by task and then by its standing's name."""
    assessments: Mapping[str, Assessment]
    """Of projects' trials, by folder."""

    @property
    def verdict(self) -> str:
        return self.analysis.verdict.sentence

    @cached_property
    def mixed_tasks(self) -> set[str]:
        """Those that were both passed and failed."""
        return {
            task
            for task, row in self.cells.items()
            if len({result.passed for cell in row.values() for result in cell.scored}) > 1
        }

    @cached_property
    def notices(self) -> list[str]:
        notices = [SCRIPTED_NOTICE] if self.meta.scripted else []
        notices += [SCRIPTED_JUDGE] * self.meta.has_scripted_judge
        [sample] = self.analysis.samples
        if sample.decided:
            notices.append(f"The run was decided after {len(sample.tasks)} of its {len(self.meta.tasks)} tasks.")
        elif len(self.results) < self.meta.trials:
            notices.append(f"The run is incomplete: {len(self.results)} of its {self.meta.trials} trials ended.")
        if beyond := len(self.results) - len(sample.results):
            why = "come after the decision" if sample.decided else "wait for a task to be finished"
            notices.append(f"Trials that {why} in the plan's order, and so are in no rate: {beyond}.")
        if unverified := sum(not task.has_reference for task in self.meta.tasks.values()):
            notices.append(
                f"Unverified tasks, with no reference solution to show that their tests can pass: {unverified}."
            )
        if trivial := {result.task for result in self.results if TRIVIAL in result.flags}:
            notices.append(f"Tasks that pass with nothing done, and so measure nothing: {len(trivial)}.")
        if earlier := sum(row.earlier_attempts for row in self.standings):
            spent = sum((row.earlier_usage for row in self.standings), Usage())
            tokens = f"{spent.tokens:,} tokens" + (f" (${spent.cost_usd:.4g})" if spent.cost_usd else "")
            notices.append(f"Attempts that were cut off or had a fault, and were made again: {earlier}, with {tokens}.")
        if cut := sum(result.stop == "budget_limit" and not result.fault for result in self.results):
            notices.append(f"Trials that the run's budget cut short, which are graded but in no rate: {cut}.")
        if guessed := sum(row.usage.estimated_calls for row in self.standings):
            notices.append(f"Model calls that were cut short or gave no counts, which are estimated: {guessed}.")
        for who, hosts in (("Agents", self.meta.network.agent), ("Graders", self.meta.network.grader)):
            notices += [f"{who} could reach {', '.join(hosts)}."] * bool(hosts)
        if systems := sum(task.writable_system for task in self.meta.tasks.values()):
            notices.append(
                f"Tasks on a writable system, usually as root and with no cap on disk: {systems}. Their agents could "
                "change the programs that their verifiers use."
            )
        if driver := self.meta.driver:
            notices.append(f"The run was supervised by {'a scripted driver' if driver.scripted else driver.name}.")
            notices += [SCRIPTED_DRIVER] * driver.scripted
        for who, name in (
            ("Supervision", "driver_usage"),
            ("Judges and the driver's reviews" if driver else "Judges", "judge_usage"),
        ):
            if (used := sum((getattr(row, name) for row in self.standings), Usage())).calls:
                notices.append(f"{who} used {used.in_words}, which is in no agent's figures.")
        if self.meta.regraded:
            notices.append(f"The run was graded again, last at {self.meta.regraded[-1]}.")
        if stale := sum(
            not result.fault and result.task_digest != self.meta.tasks[result.task].grading for result in self.results
        ):
            notices.append(
                f"Trials with the grades of an earlier version of their task or judge: {stale}. Regrade the run."
            )
        if changes := self.meta.changed_on_resuming:
            notices.append(f"When the run was resumed, {' and '.join(changes)}.")
        if {"network", "host files"} & set(self.meta.isolation.not_enforced):
            notices.append("The sandbox was not sealed: agents could read the hidden tests and reach the network.")
        return notices


def view_of(
    meta: RunMeta,
    results: Sequence[TrialResult],
    assessments: Mapping[str, Assessment] | None = None,
    path: Path = Path(),
) -> View:
    analysis = analyse(meta, results)
    names = {(one.agent, one.model): one.name for one in analysis.agents}
    trials: dict[tuple[str, str], list[TrialResult]] = defaultdict(list)
    for result in results:
        trials[result.task, names[result.agent, result.model]].append(result)
    cells: dict[str, dict[str, Cell]] = {}
    for (task, name), repeats in trials.items():
        cells.setdefault(task, {})[name] = analysis.cells[name].get(task) or Cell(repeats, [])
    standings = [
        standing_of(meta, one, [row[one.name] for row in cells.values() if one.name in row], analysis.agents)
        for one in analysis.agents
    ]
    return View(path, meta, results, analysis, standings, cells, assessments or {})
