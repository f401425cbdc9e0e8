"""watcher.py PORT: runs beside an adapter, in its sandbox, and prints what is new as JSON lines until stdin closes.

It reads files that the adapter may have made anything of, and starts no program.
"""

import json
import os
import select
import sys
from collections.abc import Iterator
from contextlib import suppress

MOST, PAUSE = 1 << 20, 0.2
places: dict[str, tuple[int, int]] = {}


def read(path: str, start: int = 0) -> bytes:
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        file.seek(start)
        return file.read(MOST)


def new_lines(path: str) -> list[str]:
    status, (inode, place) = os.stat(path), places.get(path, (0, 0))
    place = place if inode == status.st_ino and place <= status.st_size else 0
    data = read(path, place)
    whole = data[: data.rfind(b"\n") + 1]
    places[path] = status.st_ino, place + (len(whole) or MOST * (len(data) == MOST))
    return whole.decode(errors="replace").split("\n")[:-1]


def events() -> Iterator[tuple[str, ...]]:
    for line in new_lines(".arc/runner-events.jsonl"):
        with suppress(ValueError, LookupError, AttributeError):
            event = json.loads(line)
            if event.get("type") == "requirement_state":
                yield "step", event["node_id"], f"{event['phase']} {event['status']}", event.get("message") or ""
            elif event.get("type") == "runner_state":
                yield "event", f"run {event['state']}", event.get("message") or ""


def states() -> Iterator[tuple[str, ...]]:
    path = ".arc/traceability/node_states.json"
    status = os.stat(path)
    if places.get(path) != (version := (status.st_ino, status.st_mtime_ns)):
        yield from (("state", name, row["state"]) for name, row in json.loads(read(path)).items())
        places[path] = version


def commits() -> Iterator[tuple[str, ...]]:
    for line in new_lines(".git/logs/HEAD"):
        action, _, subject = line.partition("\t")[2].partition(": ")
        if action.startswith("commit"):
            yield "event", "commit", subject


def listeners() -> Iterator[tuple[str, ...]]:
    for table in ("tcp", "tcp6"):
        with open(f"/proc/net/{table}") as file:
            if any(row[1].endswith(f":{int(sys.argv[1]):04X}") and row[3] == "0A" for row in map(str.split, file)):
                yield "port", "", ""


if __name__ == "__main__":
    is_over = False
    while not is_over:
        is_over = bool(select.select([0], [], [], PAUSE)[0])
        for look in (events, states, commits, listeners):
            with suppress(Exception):
                for record in look():
                    print(json.dumps([str(field)[:200] for field in record]))
        sys.stdout.flush()
