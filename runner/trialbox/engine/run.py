"""A whole run, new or resumed. All that can be found wrong is found before its first trial."""

from collections.abc import Callable, Container, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from trialbox.core.errors import InputError, is_disk_full
from trialbox.core.results import RunMeta, Slot, TrialResult
from trialbox.engine.futility import FutileRunError, Futility
from trialbox.engine.outlay import Outlay, outlay_of
from trialbox.engine.pairs import Pairs
from trialbox.engine.progress import Progress
from trialbox.engine.resuming import carried_on, reopen
from trialbox.engine.selection import Selection
from trialbox.engine.venue import Programme, StoppedError, Venue, open_here
from trialbox.settings import Settings, variables
from trialbox.stats.analysis import sample_of
from trialbox.store.folder import RunFolder, new_run_path, require_unused

NO_CLUSTER = "none"


@dataclass(frozen=True)
class Ending:
    folder: RunFolder
    interrupted: bool = False
    stopped_because: str = ""


Quote = Callable[[Outlay], None]
"""Is told what the run can cost, before anything is prepared."""


def run(selection: Selection, settings: Settings, progress: Progress, quote: Quote = lambda _: None) -> Ending:
    if not selection.entrants:
        raise InputError("no agent to run. Add --agent NAME, such as --agent codex or --agent oracle.")
    if settings.until_decided and len(selection.entrants) < 2:
        raise InputError(
            "--until-decided needs two to choose between. Add another --agent or --model, or leave it out."
        )
    if settings.out:
        require_unused(settings.out)
    return _carry_out(selection, settings, selection.plan, progress, quote, None)


def resume(path: Path, settings: Settings, progress: Progress, quote: Quote = lambda _: None) -> Ending:
    """Runs the trials that have no score, under the original plan."""
    folder = RunFolder(path)
    meta = folder.meta()
    with folder.claim():
        if _has_cluster(settings) != bool(meta.workers):  # The number was meant for another place.
            meta = meta.model_copy(update={"jobs": 0})
        selection, settings = reopen(path, meta, settings)
        if settings.cluster == NO_CLUSTER and meta.workers:
            from trialbox.engine.cluster.away import Away

            Away(folder).give_up()
        results = folder.results()
        scored = {result.order for result in results if result.counts}
        faulted = {result.order for result in results if result.fault}
        if not sample_of(meta, results).unscored:
            if meta.workers:
                Pairs(folder)  # Its last result may still lack a flag.
            return Ending(folder)
        if meta.workers and not settings.cluster:
            raise InputError(
                f"{path} was run on a cluster, whose workers may have trials in progress or done. Add --cluster "
                f"ADDRESS. If the cluster is gone, --cluster {NO_CLUSTER} runs the rest here."
            )
        slots = [slot for slot in selection.plan if slot.order not in scored]
        return _carry_out(selection, settings, slots, progress, quote, (folder, meta), faulted)


def _has_cluster(settings: Settings) -> bool:
    return settings.cluster not in (None, NO_CLUSTER)


def _carry_out(
    selection: Selection,
    settings: Settings,
    slots: Sequence[Slot],
    progress: Progress,
    quote: Quote,
    earlier: tuple[RunFolder, RunMeta] | None,
    faulted_before: Container[int] = (),
) -> Ending:
    spent, budget, decider = earlier[0].spent() if earlier and settings.budget else 0.0, None, None
    if settings.budget:
        from trialbox.gateway.allowance import Budget

        budget = Budget(settings.budget, spent)

    def checked() -> None:
        quote(outlay_of(selection, settings, slots, spent))

    def logs_of(task: str) -> Path:
        return folder.reference(task)

    with ExitStack() as stack:
        venue: Venue
        if _has_cluster(settings):
            if not find_spec("distributed"):
                raise InputError("--cluster needs Dask. Install it with: pip install 'trialbox[cluster]'")
            from trialbox.engine.cluster.client import open_cluster

            before = earlier[0] if earlier else None
            venue = stack.enter_context(open_cluster(selection, settings, budget, before, progress, checked))
        else:
            venue = stack.enter_context(
                open_here(selection, settings, variables(), budget, logs_of, progress.preparing, checked)
            )
        folder = earlier[0] if earlier else RunFolder(settings.out or new_run_path())
        meta = venue.describe(folder.path)
        if earlier:
            meta = carried_on(earlier[1], meta, selection)
        else:
            stack.enter_context(folder.claim())
            require_unused(folder.path)
        folder.write_meta(meta)
        progress.begun(folder.path, meta, len(slots), venue.jobs)
        futility = Futility(faulted_before)
        pairs = Pairs(folder) if meta.workers or _has_cluster(settings) else None
        if meta.until_decided:
            from trialbox.engine.deciding import Decider

            decider = Decider(meta, folder.results())

        def goes_on() -> bool:
            return not (budget and budget.is_spent) and not (decider and decider.has_decided)

        def finished(result: TrialResult) -> None:
            progress.finished(pairs.see(result) if pairs else result)
            futility.see(result)
            if decider:
                decider.see(result)

        try:
            batches = decider.batches(slots) if decider else [slots]
            venue.carry_out(Programme(folder, batches, goes_on, finished), progress)
        except KeyboardInterrupt:
            return Ending(folder, interrupted=True)
        except (FutileRunError, StoppedError) as error:
            return Ending(folder, stopped_because=str(error))
        except OSError as error:
            if not is_disk_full(error):
                raise
            return Ending(folder, stopped_because="the disk is full")
    if budget and budget.is_spent and sample_of(meta, folder.results()).unscored:
        reason = f"it has spent ${budget.spent:.6g} of its --budget {budget.limit:g}. Give resume a larger one"
        return Ending(folder, stopped_because=reason)
    return Ending(folder)
