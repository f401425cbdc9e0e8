"""A command-line agent as a driver. It is described with the keys and marks of trialbox's adapter.toml."""

import os
import platform
import re
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from flow.download import Download
from flow.processes import run

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    """It gets the prompt on stdin."""
    env: dict[str, str] = field(default_factory=dict)
    home: dict[str, str] = field(default_factory=dict)
    """Files for a home folder of its own, by path."""
    download: Download | None = None
    """It becomes the mark {download}."""

    def work(self, prompt: str, folder: Path, env: dict[str, str], seconds: float) -> None:
        marks = _marks(folder, env) | ({"download": str(self.download.path)} if self.download else {})

        def fill(text: str) -> str:
            return re.sub(r"\{(\w+)\}", lambda mark: marks.get(mark[1], mark[0]), text)

        given = dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY"), marks["token"])
        given |= dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), marks["gateway"])
        given["IS_SANDBOX"] = "1"  # Or Claude Code refuses to work unattended as root.
        argv = list(map(fill, self.command))
        if argv[0].startswith(marks["adapter"]):  # A zip keeps no executable bit.
            os.chmod(argv[0], 0o755)
        with tempfile.TemporaryDirectory(dir=Path.home(), ignore_cleanup_errors=True) as home:
            for name, text in self.home.items():
                Path(home, name).parent.mkdir(parents=True, exist_ok=True)
                Path(home, name).write_text(fill(text), encoding="utf-8")
            own = {name: fill(value) for name, value in self.env.items()}
            process = run(argv, folder, given | env | {"HOME": home} | own, seconds, prompt)
        print(process, flush=True)
        if process.code:
            raise ChildProcessError(f"{Path(argv[0]).name} ended with {process.code}")


def _marks(folder: Path, env: dict[str, str]) -> dict[str, str]:
    processor, base_url = platform.machine(), env["OPENAI_BASE_URL"].rstrip("/")
    return {
        "agent": str(ROOT),
        "adapter": str(ROOT / "agent"),
        "node": "node",
        "python": sys.executable,
        "workspace": str(folder),
        "tmp": tempfile.gettempdir(),
        "base_url": base_url,
        "gateway": base_url.removesuffix("/v1"),
        "token": env["OPENAI_API_KEY"],
        "model": env["MODEL"],
        "os": "linux",
        "arch": "arm64" if processor == "aarch64" else "x64",
        "target": f"{processor}-unknown-linux-musl",
    }
