"""Runs a Harbor task's verifier once with a network, and keeps what it installs for graders that have none."""

import io
import tarfile
from collections.abc import Sequence
from pathlib import Path

from trialbox import loaded
from trialbox.core import layout
from trialbox.core.errors import InputError, check_each
from trialbox.core.frozen import digest_of
from trialbox.core.layout import Places
from trialbox.core.limits import MB
from trialbox.core.sandbox import Backend, Root, SandboxSpec, Say
from trialbox.core.task import Task
from trialbox.core.tree import EntryReader
from trialbox.engine.network import open_sandbox
from trialbox.engine.preparing import Roots
from trialbox.settings import Settings
from trialbox.store.durable import durable
from trialbox.store.logs import CappedLog

_INSTALLED = ("/usr/", "/etc/", "/opt/", "/bin/", "/sbin/", "/lib/", "/lib64/", "/var/lib/")
_OF_APT = "/var/lib/apt/lists/"


def _target(cache_dir: Path, task: Task, root: Root) -> Path:
    return cache_dir / loaded.BAKED / f"{task.ref.digest}-{digest_of(root.digest)}.tar"


def baked_files(cache_dir: Path, task: Task) -> dict[str, Path]:
    """For any of its images, by name: those that came with it, and those made here."""
    homes = (*([task.ref.folder.parents[2]] if task.ref.folder.match(f"{loaded.SUITES}/*/*.json") else []), cache_dir)
    pattern = f"{loaded.BAKED}/{task.ref.digest}-*.tar"
    return {file.name: file for home in homes for file in home.glob(pattern)} if task.system else {}


def baked_file(cache_dir: Path, task: Task, root: Root) -> Path:
    target = _target(cache_dir, task, root)
    return baked_files(cache_dir, task).get(target.name, target)


def bake_each(tasks: Sequence[Task], roots: Roots, backend: Backend, settings: Settings, say: Say) -> None:
    """Like a task's own Dockerfile, it may reach any public host, unless the settings name some."""

    def bake(task: Task) -> None:
        say(f"{task.ref.id}: running its verifier with a network")
        root = roots[task.ref.id, None]
        room = SandboxSpec(root, task.limits, role="grader")
        _bake(task, backend, room, settings.grader_allow_host or ("*",), _target(settings.cache_dir, task, root))

    if not (harbors := [task for task in tasks if task.system]):
        raise InputError("--bake is for Harbor tasks, and none is among these. Leave it out.")
    check_each(bake, harbors)


def _bake(task: Task, backend: Backend, room: SandboxSpec, hosts: Sequence[str], target: Path) -> None:
    from trialbox.graders.reward import RewardGrader, diagnosis

    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        CappedLog(logged := target.with_suffix(".log"), int(task.limits.log_mb * MB)) as log,
        open_sandbox(backend, room, hosts, target.with_suffix(".network.jsonl")) as sandbox,
    ):
        sandbox.put(sandbox.places.workspace, task.workspace)
        run = RewardGrader.model_validate(task.graders[0]).verify(task, sandbox, log.write)
        taken = sandbox.get(sandbox.places.workspace, {})
    if problem := run.trouble or diagnosis.failed_download(run.output) or "".join(taken.left_out[:1]):
        raise InputError(f"cannot bake task {task.ref.id}: {problem}. See {logged} and the network log beside it.")
    with (
        tarfile.open(fileobj=io.BufferedReader(EntryReader(taken.tree[layout.LAYER])), mode="r|") as layer,
        durable(target) as file,
        tarfile.open(fileobj=file, mode="w") as kept,
    ):
        for member in layer:
            paths = (member.name, *[member.linkname] * member.islnk())
            if all(_is_installed(f"/{path}/", sandbox.places) for path in paths):
                kept.addfile(member, layer.extractfile(member) if member.isfile() else None)


def _is_installed(path: str, places: Places) -> bool:
    """What the tests themselves wrote must not be found there by the next ones."""
    if path.startswith(f"{places.home}/."):
        return True
    return path.startswith(_INSTALLED) and not path.startswith((_OF_APT, f"{places.workspace}/"))
