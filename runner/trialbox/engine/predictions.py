"""A run as the predictions file that SWE-bench's own harness reads."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from trialbox.core.errors import InputError, suggest
from trialbox.core.results import TrialResult
from trialbox.core.runs import META
from trialbox.engine.exporting import Work, stored_work
from trialbox.store.folder import RunFolder


@dataclass(frozen=True)
class Predictions:
    text: str
    count: int
    remarks: list[str]


def predictions_of(
    run: Path, suffix: str, globs: Sequence[str], agents: Sequence[str], model: str | None, repeat: int | None
) -> Predictions:
    """The harness keeps one prediction for each instance and drops the rest in silence, so a file holds one try."""
    if suffix not in (".json", ".jsonl"):
        raise InputError("the harness reads only files named *.jsonl or *.json. Give --predictions such a name.")
    results, works, _ = stored_work(run, globs, agents)
    wanted = _one(_one(_one(results, "agent", None), "model", model), "repeat", repeat)
    folders, remarks = {result.folder for result in wanted}, []
    records: dict[str, dict[str, str]] = {}
    for result, work in zip(results, works, strict=True):
        if result.folder not in folders:
            continue
        # If only the grading went wrong, the work is still the agent's whole try.
        if result.stop == "budget_limit" or (result.fault and result.fault.owner not in ("task", "grader")):
            remarks.append(f"{result.task}: left out, since the trial was cut short. Resume the run.")
            continue
        if not work.is_exact:
            remarks.append(f"{result.task}: the task's workspace has changed, so the patch is against today's.")
        record = _record(result, work)
        if records.setdefault(record["instance_id"], record) is not record:
            raise InputError(f"two tasks are the instance {record['instance_id']}. Choose one with --task.")
    if not globs and (run / META).is_file():
        idle = RunFolder(run).meta().tasks.keys() - {result.task for result in wanted}
        remarks += [f"{task}: left out, since no agent's work on it is stored." for task in sorted(idle)]
    lines = [json.dumps(record) for record in records.values()]
    text = "[" + ",\n".join(lines) + "]\n" if suffix == ".json" else "".join(f"{line}\n" for line in lines)
    return Predictions(text, len(lines), remarks)


def _one(results: Sequence[TrialResult], key: str, choice: object) -> list[TrialResult]:
    found = {str(getattr(result, key)) for result in results}
    if choice is None and len(found) > 1:
        raise InputError(f"a predictions file holds one {key}'s work. Choose with --{key}: {', '.join(sorted(found))}.")
    if choice is not None and str(choice) not in found:
        raise InputError(f"no such trial has the {key} {choice}. {suggest(str(choice), found)}")
    return [result for result in results if choice is None or getattr(result, key) == choice]


def _record(result: TrialResult, work: Work) -> dict[str, str]:
    last = result.task.rpartition("/")[2]
    return {
        "instance_id": last if "__" in last else result.task,
        "model_name_or_path": "__".join(filter(None, (result.agent, result.model))),
        "model_patch": b"".join(work.patch()).decode(),
    }
