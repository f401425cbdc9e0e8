"""The records of a public set: JSON lines or one JSON document, either of them gzipped, or parquet."""

import gzip
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from trialbox.core.documents import parse_json
from trialbox.core.errors import InputError
from trialbox.core.limits import MB
from trialbox.core.text_files import MAX_TEXT_MB, require_size
from trialbox.tasks.importing import Import

MAX_DOCUMENT_MB, MAX_EXPANSION = 1024, 200
Records = Iterator[tuple[str, Any]]
"""Each with its place, as in "set.jsonl, line 7"."""


def read_records(source: Path, job: Import) -> Records:
    try:
        yield from (_parquet if source.suffix.lower() == ".parquet" else _json)(source, job)
    except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise InputError(f"{source}: {reason}. Give UTF-8 JSON or JSON lines, their .gz, or a .parquet.") from None


def _open(source: Path) -> TextIO:
    if source.suffix.lower() == ".gz":
        return gzip.open(source, "rt", encoding="utf-8-sig")
    return source.open(encoding="utf-8-sig")


def _json(source: Path, job: Import) -> Records:
    with _open(source) as file:
        is_document, count = _survey(source, file)
        file.seek(0)
        if is_document:
            document = parse_json(file.read(), source)
            records = document if isinstance(document, list) else [document]
            job.expect(len(records))
            yield from ((f"{source}, record {number}", record) for number, record in enumerate(records, 1))
            return
        job.expect(count)
        for number, line in enumerate(file, 1):
            if not line.isspace():
                with job.checking(place := f"{source}, line {number}"):
                    yield place, parse_json(line, place)


def _survey(source: Path, file: TextIO) -> tuple[bool, int]:
    """Whether it is one document, and how many lines hold something. No line is held whole until its size is known."""
    first, count, size, longest = "", 0, 0, MAX_TEXT_MB * MB
    most = max(longest, MAX_EXPANSION * source.stat().st_size)
    for number, piece in enumerate(iter(partial(file.readline, longest + 1), ""), 1):
        first, count, size = first or piece.strip()[:2], count + (not piece.isspace()), size + len(piece)
        if size > most:
            raise InputError(f"{source}: it unpacks to more than {MAX_EXPANSION} times its size. Unpack it first.")
        if first == "{" or first.startswith("["):
            require_size(size, f"{source}, as one document and not JSON lines", MAX_DOCUMENT_MB)
        elif len(piece) > longest:
            raise InputError(f"{source}, line {number}: it has more than {MAX_TEXT_MB} MB. Give one record a line.")
    if not first:
        raise InputError(f"{source}: it holds no records.")
    return first == "{" or first.startswith("["), count


def _parquet(source: Path, job: Import) -> Records:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InputError(f"{source}: reading parquet takes pyarrow. Run: pip install pyarrow") from None
    with source.open("rb") as file:
        table = ParquetFile(file)
        for index in range(table.metadata.num_row_groups):
            require_size(table.metadata.row_group(index).total_byte_size, f"{source}, a row group", MAX_DOCUMENT_MB)
        job.expect(table.metadata.num_rows)
        rows = (row for batch in table.iter_batches(batch_size=64) for row in batch.to_pylist())
        yield from ((f"{source}, row {number}", row) for number, row in enumerate(rows, 1))
