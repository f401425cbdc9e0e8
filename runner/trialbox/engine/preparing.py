"""Builds what a run's sandboxes are made from, and proves that each agent starts there."""

from collections.abc import Iterable

from trialbox import loaded
from trialbox.agents.launch import Invocation
from trialbox.agents.servers import install_servers, problem_with_server
from trialbox.core.agent import Agent
from trialbox.core.errors import FaultError, InputError, coded
from trialbox.core.frozen import digest_of
from trialbox.core.mcp import packages_of
from trialbox.core.sandbox import Backend, Command, Root, SandboxSpec, Say
from trialbox.core.task import Task
from trialbox.core.tree import tree_digest
from trialbox.engine.seating import seated

Roots = dict[tuple[str | None, str | None], Root]
"""By task and agent. With no agent it is the one for grading; with no task, the default environment."""


@coded("cannot_prepare")
def prepare(backend: Backend, machine: str, tasks: Iterable[Task | None], agents: Iterable[Agent], say: Say) -> Roots:
    alike: dict[str, list[Task | None]] = {}
    for task in tasks:
        key = task and (
            task.environment,
            task.system,
            str(loaded.holder_of(task.ref.folder)),
            tree_digest(task.build_context),
            _server_digests(task),
            _calls_servers(task),
        )
        alike.setdefault(digest_of(key), []).append(task)
    roots: Roots = {}
    greeted: set[str] = set()
    for agent in (None, *{agent.name: agent for agent in agents}.values()):
        for group in alike.values():
            servers = (
                group[0].servers
                if group[0] and ((agent and agent.manifest.command) or _calls_servers(group[0]))
                else {}
            )
            try:
                root = backend.prepare(group[0], agent, say, packages_of(servers.values()))
            except InputError as error:
                if group[0] and not agent and f"task {group[0].ref.id}" not in str(error):
                    error.args = (f"task {group[0].ref.id}: {error}",)
                raise
            if agent and agent.manifest.command:
                where = f"the environment of task {group[0].ref.id}" if group[0] else "the default environment"
                _check(backend, root, agent, machine, f"agent {agent.name!r} cannot start in {where}")
                if servers and group[0] and group[0].ref.id not in greeted:
                    greeted.add(group[0].ref.id)
                    _check_servers(backend, root, group[0], where)
            roots |= {(task.ref.id if task else None, agent.name if agent else None): root for task in group}
    return roots


def _calls_servers(task: Task) -> bool:
    return any(call.server for call in (task.reference.calls if task.reference else ()))


def _server_digests(task: Task) -> dict[str, str]:
    return {name: server.digest for name, server in task.servers.items()}


def _check_servers(backend: Backend, root: Root, task: Task, where: str) -> None:
    """Most agents go on without a server that fails, and would be scored as if they had had it."""
    with backend.open(SandboxSpec(root, task.limits)) as sandbox:
        sandbox.put(sandbox.places.workspace, seated(task, root).workspace)
        for name, script in install_servers(sandbox, task.servers).items():
            if problem := problem_with_server(sandbox, script):
                raise InputError(f"MCP server {name!r} does not start in {where}: {problem}")


def _check(backend: Backend, root: Root, agent: Agent, machine: str, problem: str) -> None:
    output = bytearray()
    try:
        with backend.open(SandboxSpec(root)) as sandbox:
            for argv in Invocation(agent.manifest, machine, sandbox.places).checks():
                process = sandbox.spawn(Command(argv, stderr=lambda data: output.extend(data[: 500 - len(output)])))
                process.close_stdin()
                if code := process.wait(120):
                    raise FaultError(
                        "sandbox", output.decode(errors="replace").strip() or f"{argv[0]} exited with {code}"
                    )
    except (FaultError, TimeoutError) as error:
        raise InputError(
            f"{problem}: {str(error) or 'its check hangs'}. The environment must have the programs that it needs, "
            "and the C library and processor that it was built for."
        ) from None
