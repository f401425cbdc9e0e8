"""A trial's files as one archive. It comes from another machine, so it holds nothing but files in known places."""

import io
import os
import shutil
import tarfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO

from trialbox.core.archive import CheckedMember
from trialbox.core.errors import InputError, is_disk_full
from trialbox.store.durable import PARTIAL
from trialbox.tasks.shared import is_plain_name

CHECKPOINTS = "checkpoints"


def files_in(folder: Path, run: Path) -> dict[str, Path]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != PARTIAL)
    return {path.relative_to(run).as_posix(): path for path in files}


def is_open(name: str, trial: str, first: int) -> bool:
    """Whether the file is in a trial's checkpoints, or in an attempt from `first` on."""
    part, _, rest = name.removeprefix(f"{trial}/").partition("/")
    is_attempt = part.isascii() and part.isdigit() and part[0] != "0" and len(part) < 9 and int(part) >= first
    return name.startswith(f"{trial}/") and bool(rest) and (part == CHECKPOINTS or is_attempt)


def write(files: Mapping[str, Path], file: IO[bytes]) -> None:
    with tarfile.TarFile(fileobj=file, mode="w", encoding="utf-8") as archive:
        for name, path in sorted(files.items()):
            with path.open("rb") as content:
                member = tarfile.TarInfo(name)
                member.size = os.fstat(content.fileno()).st_size
                archive.addfile(member, content)


def extract(parcel: Path, folder: Path, belongs: Callable[[str], bool]) -> None:
    try:
        with tarfile.open(parcel, "r:", encoding="utf-8", tarinfo=CheckedMember) as archive:
            for member in archive:
                is_plain = member.type == tarfile.REGTYPE and not member.sparse
                if not (is_plain and all(map(is_plain_name, member.name.split("/"))) and belongs(member.name)):
                    raise InputError(f"{member.name[:200]!r} is not one of the trial's files")
                (path := folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    shutil.copyfileobj(archive.extractfile(member) or io.BytesIO(), file)
                    file.flush()
                    os.fsync(file.fileno())
    except (tarfile.TarError, OSError, UnicodeError) as error:
        if is_disk_full(error):
            raise
        raise InputError(f"it is not a whole archive of files ({type(error).__name__})") from None
