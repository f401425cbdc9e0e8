"""What one account has sent to one platform. It lies outside the cache, which may be cleaned."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from trialbox.core.errors import InputError
from trialbox.core.frozen import digest_of
from trialbox.store.durable import sync_folder, write_text


class Receipts(BaseModel):
    uploads: dict[str, str] = {}
    """Submission ids, by a digest of all that was uploaded."""
    runs: dict[str, list[str]] = {}
    """Run ids, by upload name and task. Each is written before it is started."""
    accepted: set[str] = set()
    refused: set[str] = set()
    """The runs whose last request to start got a clear yes, or a clear no."""
    last: str | None = None


def receipts_path(address: str, email: str) -> Path:
    return platformdirs.user_state_path("trialbox") / "arc" / f"{digest_of(address, email.casefold())}.json"


def read_receipts(path: Path) -> Receipts:
    try:
        return Receipts.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return Receipts()
    except ValidationError:
        raise InputError(
            f"{path}: this record of paid runs is damaged. Look at your runs on the platform, and then delete it."
        ) from None


def write_receipts(path: Path, receipts: Receipts) -> None:
    write_text(path, receipts.model_dump_json(indent=2))
    sync_folder(path.parent)


@contextmanager
def held(path: Path) -> Iterator[Receipts]:
    """By one process at a time."""
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(path.with_suffix(".lock")):
        yield read_receipts(path)
