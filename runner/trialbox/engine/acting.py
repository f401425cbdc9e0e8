"""The first half of a trial: the agent in its sandbox."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from trialbox import registry
from trialbox.agents.launch import Invocation
from trialbox.agents.oracle import play
from trialbox.agents.servers import install_servers
from trialbox.core.agent import Driver, Launch, ProtocolError
from trialbox.core.background import in_thread
from trialbox.core.errors import OutOfMemoryError, SandboxDiedError
from trialbox.core.limits import MB
from trialbox.core.sandbox import Sandbox, SandboxSpec
from trialbox.core.task import Task
from trialbox.core.tree import Tree, overlay
from trialbox.engine.attempt import Attempt, record_attempt
from trialbox.engine.dialogue import Dialogue
from trialbox.engine.network import open_sandbox
from trialbox.engine.referee import Referee
from trialbox.engine.supervising import Supervised
from trialbox.engine.supervisor import Supervisor
from trialbox.engine.worker import TrialSpec, Worker
from trialbox.store.checkpoints import Checkpoint, Checkpoints, State
from trialbox.store.folder import CALLS
from trialbox.store.logs import CappedLog


def run_agent(spec: TrialSpec, worker: Worker, task: Task, folder: Path, attempt: Attempt) -> Tree:
    """The final workspace, taken after the agent's last process has died."""
    checkpoints = Checkpoints(folder, task.workspace)
    solution = task.solution if spec.agent.is_oracle else None
    start = checkpoints.last() or Checkpoint(
        State(), overlay(task.workspace, solution) if solution else task.workspace, {}
    )
    attempt.go_on_from(start.state, checkpoints.driver_usage())
    referee, access = Referee(start.state.seconds), None
    dialogue = Dialogue((task.prompt, *task.follow_ups), start.state.dialogue, start.state.answer)
    limits, reference = spec.terms.limits, task.reference if spec.agent.is_oracle else None
    drive: Driver = partial(play, reference) if reference else registry.load("protocols", spec.agent.manifest.protocol)
    with ExitStack() as stack:

        def log(name: str) -> CappedLog:
            return stack.enter_context(CappedLog(folder / name, int(limits.log_mb * MB)))

        if spec.route and worker.models:
            access = worker.models.lease(spec.route, task, limits, referee.halt, log(CALLS).write, start.state)
        stack.callback(record_attempt, access, spec, dialogue, folder, attempt)
        logs = {name: log(name) for name in ("stdout.log", "stderr.log")}
        claims = log("progress.log") if spec.agent.manifest.protocol == "arc" else None

        def progress(line: str) -> None:
            if claims:
                claims.write(f"{line}\n".encode(errors="replace"))
            worker.advanced(spec.slot, line)

        room = SandboxSpec(spec.root, limits, access.dial if access else None)
        sandbox = stack.enter_context(
            open_sandbox(worker.bench.backend, room, spec.terms.network.agent, folder / "network.jsonl")
        )
        places, model = sandbox.places, spec.route.name if spec.route else None
        servers = install_servers(sandbox, task.servers) if spec.agent.manifest.command or reference else {}
        context = spec.route.context if spec.route else None
        invocation = Invocation(spec.agent.manifest, worker.bench.isolation.machine, places, model, servers, context)
        sandbox.put(places.workspace, start.workspace)
        sandbox.put(places.home, overlay(start.home, invocation.home()))
        keep = Launch.keep
        if spec.rounds and (judges := worker.bench.judges):
            supervisor = Supervisor(task, spec.rounds, partial(judges.ask_driver, spend=attempt.drove))
            rounds = Supervised(
                supervisor,
                checkpoints,
                start.state,
                spec.agent.manifest,
                sandbox,
                access,
                referee,
                dialogue,
                attempt,
                progress,
            )
            dialogue.follow(rounds.messages(task.workspace, start.workspace))
            keep = rounds.keep
        launch = Launch(
            argv=invocation.argv,
            env=invocation.env(worker.variables, access.token if access else None),
            next_exchange=dialogue.next_exchange,
            stdout=logs["stdout.log"].write,
            stderr=logs["stderr.log"].write,
            flag=attempt.flag,
            follow_up=invocation.follow_up,
            servers=servers,
            call=spec.agent.manifest.call or "compatible",
            progress=progress,
            conversation=start.state.conversation,
            keep=keep,
        )
        try:
            _drive(
                partial(drive, sandbox, launch),
                max(limits.seconds, task.limits.seconds * bool(reference)),
                sandbox,
                referee,
                access.revoke if access else lambda: None,
                attempt,
            )
            snapshot = sandbox.get(places.workspace, task.workspace)
        except OutOfMemoryError:
            attempt.stop = "memory_limit"
            attempt.flag("the workspace was lost when the sandbox ran out of memory")
            return task.workspace
        except SandboxDiedError:
            attempt.stop = "sandbox_died"
            raise
    attempt.flags += [f"{name} reached its limit, and has lost its middle" for name, log in logs.items() if log.dropped]
    attempt.flags += [f"left out: {note}" for note in snapshot.left_out]
    return snapshot.tree


def _drive(
    drive: Callable[[], int],
    seconds: float,
    sandbox: Sandbox,
    referee: Referee,
    revoke: Callable[[], None],
    attempt: Attempt,
) -> None:
    referee.start()
    watcher = in_thread(referee.watch, seconds, sandbox, revoke)
    try:
        attempt.exit_code = drive()
        attempt.stop = referee.halt(sandbox.exceeded or ("crashed" if attempt.exit_code else "finished"))
    except ProtocolError as error:
        attempt.exit_code = error.exit_code
        attempt.stop = referee.halt(sandbox.exceeded or ("crashed" if error.exit_code else "protocol_error"))
        attempt.flag(f"protocol: {error}")
    finally:
        attempt.seconds = round(referee.seconds, 3)
        referee.dismiss()
        watcher.join()
    sandbox.kill()
