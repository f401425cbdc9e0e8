"""Key lines go to both streams, since the platform may cut either short."""

import os
import sys


def log(line: str) -> None:
    if key := os.environ.get("OPENAI_API_KEY"):
        line = line.replace(key, "[key]")
    for stream in (sys.stdout, sys.stderr):
        print(f"[adapter] {line.encode(errors='replace').decode()}", file=stream, flush=True)
