"""Runs test.sh on a submission, and reads its reward."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from trialbox.core import layout
from trialbox.core.capture import Capture
from trialbox.core.errors import FaultError, InputError, RefusedError
from trialbox.core.grading import Evidence, Grade, Grader
from trialbox.core.limits import MB, Amount
from trialbox.core.sandbox import Sandbox, Sink
from trialbox.core.task import Task
from trialbox.core.tree import Tree, file_of, overlay
from trialbox.graders.reward import diagnosis
from trialbox.graders.reward.reading import FILES, counted, rewards_in, score_of, tests_in
from trialbox.graders.reward.trust import trusted
from trialbox.graders.running import UngradableError, run_to_end, sandbox_with
from trialbox.graders.tests.expected import paired
from trialbox.graders.verdict import UnmetError, ignored_edits

_SHIMS = ".trialbox-baked.sh"
_STDOUT = "test-stdout.txt"


@dataclass(frozen=True)
class Verified:
    trouble: str = ""
    """Why test.sh did not run to its end."""
    output: str = ""
    logs: Tree = field(default_factory=dict)
    is_sealed: bool = False


class RewardGrader(Grader):
    kind: Literal["reward"]
    time_limit: Amount = 600.0
    env: dict[str, str] = {}

    def check(self, task: Task) -> None:
        if task.ref.format != "harbor":
            raise InputError("this kind is for Harbor's task folders. Use `tests` or `command`.")

    def verify(self, task: Task, sandbox: Sandbox, log: Sink, is_baked: bool = False) -> Verified:
        shims = {_SHIMS: file_of(Path(__file__).with_name("baked.sh").read_bytes())} if is_baked else {}
        sandbox.put(layout.TESTS, overlay(task.hidden, shims))
        start = f"BASH_ENV={layout.TESTS}/{_SHIMS} " * is_baked + f"{layout.TESTS}/test.sh"
        # Harbor sends the output to this file, and some verifiers read their own results from it.
        if any(entry.size <= MB and _STDOUT.encode() in entry.read() for entry in task.hidden.values()):
            start += f" >{layout.REWARDS}/{_STDOUT} 2>&1; cat {layout.REWARDS}/{_STDOUT}"
        output = Capture(MB, log)
        ended = run_to_end(sandbox, sandbox.places.shell(start), self.time_limit, output, output, self.env)
        trouble = ended.cut_short and f"test.sh {ended.cut_short}"
        return Verified(trouble, str(output), sandbox.get(layout.REWARDS, {}).tree, not sandbox.places.is_system)

    def _verified(self, evidence: Evidence, tree: Tree) -> Verified:
        baked = {layout.LAYER: evidence.baked} if evidence.baked else None
        try:
            with sandbox_with(evidence, baked or tree) as sandbox:
                if baked:
                    sandbox.put(sandbox.places.workspace, tree)
                return self.verify(evidence.task, sandbox, evidence.log, bool(baked))
        except (UngradableError, RefusedError) as error:  # As root, the agent may have removed bash itself.
            return Verified(f"test.sh could not run: {error}")

    def grade(self, evidence: Evidence) -> Grade:
        tree, ignored = trusted(evidence.task, evidence.submission)
        run, reference = self._verified(evidence, tree), evidence.reference
        for name in [name for name, entry in run.logs.items() if entry.kind == "file" and entry.size <= MB][:20]:
            if evidence.exhibits and re.fullmatch(r"\w[\w.-]{0,100}", name, re.ASCII):
                evidence.exhibits.save(name, run.logs[name])
        try:
            if run.trouble:
                raise UnmetError(run.trouble)
            # Code under test could write the file that wins, where the verifier writes only the other.
            file, rewards = rewards_in(
                run.logs, [reference.reward_file] if reference and reference.reward_file else FILES
            )
            rewards = dict.fromkeys((reference and reference.rewards) or (), 0.0) | rewards
            reason = ", ".join(f"{name} {value:g}" for name, value in list(rewards.items())[:10])
        except UnmetError as error:
            file, rewards, reason = None, {}, str(error)
        passed, outcomes = bool(rewards) and min(counted(rewards)) >= 1, tests_in(run.logs)
        lacked = None if passed else diagnosis.failed_download(run.output, bool(outcomes))
        is_believed = evidence.is_reference or (not reference and evidence.submission is evidence.task.workspace)
        if (is_believed or not reference) and max(counted(rewards), default=0) > 1:
            raise FaultError("task", f"its verifier gives {reason}, and only rewards from 0 to 1 say what a pass is")
        if is_believed and lacked:
            raise FaultError("task", diagnosis.INSTALLS.format(lacked))
        if evidence.is_reference and not passed:
            reason += ": " + diagnosis.advice(evidence.conduct().answer, run.output, run.is_sealed)
        elif is_believed and not rewards and not run.trouble:
            raise FaultError("task", f"with nothing done, {reason}, and no solve.sh shows that it ever does")
        return Grade(
            kind=self.kind,
            passed=passed,
            score=score_of(rewards) if rewards else 0.0,
            reason=reason + ", with the verifier's packages baked in" * bool(evidence.baked and rewards),
            isolation="in-process",
            tests=(paired(list(reference.tests or ()), outcomes) if reference else outcomes) or None,
            flags=(
                *ignored_edits(ignored),
                *[f"its verifier could not install: {lacked!r}"] * bool(lacked),
            ),
            rewards=rewards,
            reward_file=file,
            # A download that stalls, or ends the script, may leave no complaint.
            lacked=None if passed else diagnosis.complaint(run.output) or (None if rewards else reason),
        )
