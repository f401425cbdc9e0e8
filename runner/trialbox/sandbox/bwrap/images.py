"""Images as bubblewrap's roots: an export of the user's, or one that a Docker engine makes."""

import hashlib
import os
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from trialbox.core import layout
from trialbox.core.errors import InputError
from trialbox.core.sandbox import Say
from trialbox.core.task import Task
from trialbox.core.tree import parents
from trialbox.sandbox import contents
from trialbox.sandbox.choose import Context
from trialbox.sandbox.host.cache import HostCache
from trialbox.sandbox.shipping.shelf import Held
from trialbox.sandbox.tools import run_tool
from trialbox.sandbox.workplace import Workplace, save_folder

if TYPE_CHECKING:
    from trialbox.sandbox.docker.backend import DockerBackend

NOBODY = 65534
"""The real uid of a sandbox that root starts."""
_PARTS = (layout.KEEPER, layout.AGENT, layout.ADAPTER, layout.PROJECT, layout.SERVERS, layout.WEB, layout.STOCK)
_MOUNTED = (*_PARTS, "/etc", "/proc", "/dev/shm")


@dataclass(frozen=True)
class Export:
    name: str
    key: object
    archive: Callable[[Path], AbstractContextManager[Path]]
    """It may be made in the given folder, for as long as it is used."""
    config: Mapping[str, Any] | None = None
    digest: str | None = None


def users_export(archive: Path) -> Export:
    status = archive.stat()
    return Export(
        archive.name, (str(archive.resolve()), status.st_size, status.st_mtime_ns), lambda _: nullcontext(archive)
    )


def held_export(held: Held, only: str = "") -> Export:
    def write(file: IO[bytes], scratch: Path) -> None:
        from trialbox.sandbox.shipping.flattening import flatten

        flatten(held, file, scratch, only)

    return Export(held.image.title, held.image.name, partial(_written, write), held.image.settings, held.image.id)


@contextmanager
def _written(write: Callable[[IO[bytes], Path], None], folder: Path) -> Iterator[Path]:
    with tempfile.NamedTemporaryFile(dir=folder) as file:
        write(file, folder)
        file.flush()
        yield Path(file.name)


class Images:
    def __init__(self, context: Context, cache: HostCache) -> None:
        self._context, self._cache = context, cache

    @cached_property
    def _docker(self) -> "DockerBackend":
        from trialbox.sandbox.docker.backend import DockerBackend

        backend = DockerBackend(self._context)
        backend.probe()
        return backend

    def engine_for(self, task: Task) -> "DockerBackend":
        try:
            return self._docker
        except InputError as error:
            key = "image" if task.environment.image else "dockerfile"
            other = " Or name its `docker export` under [exported_images]." * (key == "image")
            raise InputError(
                f"task {task.ref.id}: bubblewrap cannot provide environment.{key} without Docker, and {error}{other}"
            ) from None

    def from_engine(self, task: Task, say: Say) -> Export:
        docker = self.engine_for(task)
        image = docker.image_of(task, say)

        archive = partial(_written, lambda file, _: docker.export(task, image, file))
        return Export(f"the image of {task.ref.id}", image.id, archive, image.details["Config"] or {}, image.id)

    def folder_of(self, held: Held, place: str, say: Say) -> Path:
        def fill(folder: Path) -> None:
            say(f"{held.image.title}: unpacking")
            with held_export(held, place).archive(folder.parent) as archive:
                run_tool(["tar", "-x", "-f", archive, "-C", folder, "--no-same-owner"], held.image.title, say)

        return self._cache.entry("part", (held.image.name, place), fill)

    def unpacked(self, export: Export, place: Workplace, say: Say) -> tuple[Path, str]:
        """A folder with root/ and an archive for each covered folder, and the image's digest."""
        scratch = () if place.users else (place.workspace, layout.TMP, layout.HOME, *place.scratch)

        def fill(folder: Path) -> None:
            say(f"{export.name}: unpacking")
            with export.archive(folder) as archive, archive.open("rb") as file:
                digest = export.digest or "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
                (folder / "digest").write_text(digest)
                try:
                    with tarfile.open(archive, encoding="utf-8") as source:
                        shut = [] if place.users else _shut_to_the_agent(source)
                        for number, covered in enumerate(place.covered):
                            save_folder(source, covered[1:], folder / f"{number}.tar", place.is_root)
                except tarfile.TarError:
                    raise InputError(f"{archive} is not a whole tar archive. Make it with `docker export`.") from None
                (root := folder / "root").mkdir()
                root.chmod(0o755)
                modes = "--same-permissions" if place.users else "--no-same-permissions"
                options = (
                    "--no-same-owner",
                    modes,
                    "--anchored",
                    "--exclude=dev/*",
                    "--exclude=./dev/*",
                    "--no-wildcards",
                )
                run_tool(
                    ["tar", "-x", "-f", archive, "-C", root, *options, *(f"--exclude={name}" for name in shut)],
                    export.name,
                    say,
                )
            if not os.path.lexists(root / "bin") and not os.path.lexists(root / "usr"):
                raise InputError(
                    f"{archive} holds no root file system. Make it with `docker export`, not `docker save`."
                )
            _add_mount_points(root, (*_MOUNTED, *scratch))
            if place.users and not os.geteuid():  # The sandbox's root may change only what it owns.
                run_tool(["chown", "-hR", f"{NOBODY}:{NOBODY}", root], export.name, say)

        key = export.key, _MOUNTED, scratch, place.covered, place.is_root, bool(place.users)
        folder = self._cache.entry("image", key, fill, keep_modes=bool(place.users))
        return folder, (folder / "digest").read_text()


def _shut_to_the_agent(members: tarfile.TarFile) -> list[str]:
    """What the sandbox's uid may not read in the image. Unpacked, it would have another owner, so it is left out."""
    shut: dict[str, None] = {}
    for member in members:
        shift = 6 if member.uid == contents.UID else 3 if member.gid == contents.UID else 0
        is_open = member.issym() or member.mode >> shift & (0o1 if member.isdir() else 0o4)
        if not is_open and member.name != "." and shut.keys().isdisjoint(parents(member.name)):
            shut[member.name] = None
    return list(shut)


def _add_mount_points(root: Path, places: tuple[str, ...]) -> None:
    """They cannot be made later, in a read-only root. A link in the way is replaced, never followed."""
    for place in places:
        for name in reversed([place[1:], *parents(place[1:])]):
            if (root / name).is_symlink() or (root / name).is_file():
                (root / name).unlink()
            (root / name).mkdir(exist_ok=True)
    (root / "etc/hosts").unlink(missing_ok=True)
    (root / "etc/hosts").write_text(contents.ETC["hosts"])
