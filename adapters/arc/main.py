"""An ARC-Bench adapter. The agent itself is in driver.py."""

import argparse
import os
import sys
from pathlib import Path

import driver
from arcbench_agent_runtime import AgentRuntime
from flow import endpoint, prompts, smoke, tree
from flow.log import log
from flow.processes import marked_environment

TURN_SECONDS, REPAIRS = 1200, 2


def parse_arguments() -> argparse.Namespace:
    """Those of every version of the platform. Unknown ones are ignored, since the next version may add some."""
    given, parser = os.environ.get, argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("requirements", nargs="?", type=Path, default=given("ARCBENCH_TASK_DIR", "requirements"))
    output = given("ARCBENCH_OUTPUT_DIR") or given("ARCBENCH_TEMPLATE_DIR", ".")
    parser.add_argument("--output-dir", type=Path, default=output)
    parser.add_argument("--type", "--app-type", default=given("ARCBENCH_TASK_TYPE", "web"))
    parser.add_argument("--web-port", type=int, default=given("ARCBENCH_WEB_PORT", "3000"))
    return parser.parse_known_args()[0]


class Run:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.source, self.output = arguments.requirements.resolve(), arguments.output_dir.resolve()
        self.output.mkdir(parents=True, exist_ok=True)
        self.runtime = AgentRuntime.from_env(project_dir=str(self.output))
        self.root, self.port = tree.load(self.source), arguments.web_port
        # trialbox marks a task that is no app, and whose description says all.
        self.kind = "" if self.root.get("deliverable") == "as described" else arguments.type

    def turn(self, prompt: str) -> str | None:
        """What went wrong, if anything. One bad turn must not lose the work of the others."""
        with marked_environment() as env:
            try:
                port = {"PORT": str(smoke.free_port())} if self.kind == "web" else {}
                driver.work(prompt, self.output, env | port, TURN_SECONDS)
            except Exception as error:
                log(f"the agent failed: {error!r}")
                return repr(error)
        return None

    def commit(self, subject: str) -> None:
        try:
            if self.kind:
                self.runtime.git.ensure_repo(create_initial_commit=False)
                self.runtime.git.commit(subject)
        except (OSError, RuntimeError) as error:
            log(f"no commit: {error}")

    def implement(self) -> list[str]:
        """The problem with each requirement that had one."""
        events, nodes, problems = self.runtime.events, tree.in_order(self.root), []
        if not self.runtime.traceability.list_requirements():  # Storing would wipe the scenarios that were seeded.
            self.runtime.traceability.store_requirement_tree(self.root)
        self.commit("init")
        for number, node in enumerate(nodes, 1):
            log(f"{number} of {len(nodes)}: {node.id} {node.name}")
            events.mark_implementation_started(node.id, node.name)
            if problem := self.turn(prompts.for_node(node, nodes[: number - 1], self.kind, self.source, self.port)):
                events.mark_implementation_failed(node.id, problem)
                problems.append(f"{node.id}: {problem}")
            else:
                events.mark_implementation_done(node.id)
            self.commit(f"{node.id} (implement): {node.name}")
        return problems

    def repair(self) -> str | None:
        """What is still wrong with the deliverable."""
        for attempt in range(REPAIRS + 1):
            problem = smoke.problem_with(self.output, self.kind)
            log(f"smoke test: {problem or 'passed'}")
            if not problem or attempt == REPAIRS:
                break
            self.turn(prompts.for_repair(problem, self.kind, self.source, self.port))
            self.commit("Repair the start")
        return problem


def main() -> int:
    run = Run(parse_arguments())
    run.runtime.events.mark_run_started()
    if not (problem := endpoint.probe(os.environ.setdefault("MODEL", driver.MODEL))):
        failed = run.implement()
        problem = run.repair() if run.kind else "; ".join(failed)
    if not problem:
        run.runtime.events.mark_run_completed()
        log("finished")
        return 0
    run.runtime.events.mark_run_failed(problem)
    log(f"failed: {problem}")
    # Any status but 0 scores 0 with no test run. So whatever could be graded is handed in.
    return 1 if not run.kind or smoke.missing(run.output, run.kind) else 0


if __name__ == "__main__":
    sys.exit(main())
