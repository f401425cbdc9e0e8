"""Fetches a binary that is too large for the zip. Only the checksum is trusted, so any mirror will do."""

import hashlib
import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit
from urllib.request import urlopen

from flow.log import log

ROUNDS, STALL_SECONDS = 2, 60


class DownloadError(Exception):
    pass


@dataclass(frozen=True)
class Download:
    urls: tuple[str, ...]
    """The pinned address, and then its mirrors."""
    sha256: str
    member: str = ""
    """If it is a tar or zip archive, the program's path inside."""

    @cached_property
    def path(self) -> Path:
        """The program, ready to run."""
        folder = Path(tempfile.mkdtemp(prefix="download-"))
        file = folder / (PurePosixPath(urlsplit(self.urls[0]).path).name or "program")
        if not any(self._fetch(url, file) for url in self.urls * ROUNDS):
            shutil.rmtree(folder)
            raise DownloadError(f"no address gave {file.name} with the checksum {self.sha256}")
        if self.member:
            shutil.unpack_archive(file, folder / "unpacked")
            file.unlink()
            file = folder / "unpacked" / self.member
        file.chmod(0o755)
        return file

    def _fetch(self, url: str, file: Path) -> bool:
        try:
            with urlopen(url, timeout=STALL_SECONDS) as reply, file.open("w+b") as saved:
                shutil.copyfileobj(reply, saved)
                saved.seek(0)
                found = hashlib.file_digest(saved, "sha256").hexdigest()
        except (OSError, HTTPException) as error:
            log(f"{url}: {error}")
            return False
        log(f"{url}: downloaded" if (is_right := found == self.sha256.lower()) else f"{url}: wrong checksum {found}")
        return is_right
