"""trialbox as a wheel, and the locked wheels of all that it needs."""

import base64
import csv
import hashlib
import io
import sys
import zipfile
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

from trialbox import assets
from trialbox.core.sandbox import Say
from trialbox.core.tree import is_dotenv, read_tree
from trialbox.sandbox.host.cache import HostCache
from trialbox.sandbox.tools import run_tool

_LOCK = Path(__file__).with_name("requirements.lock")
_GLIBC = range(28, 16, -1)
"""Minor versions. Wheels for the newest of them run on Debian 10 and RHEL 8."""


def own_wheel(folder: Path, watch: Callable[[bytes], None]) -> Path:
    """From the files that are running, so it is the same from a checkout and from an install, and needs no build."""
    package, own = distribution("trialbox"), Path(assets.__file__).parent
    sources = {"trialbox": own} | {f"trialbox/_data/{data.name}": data for data in assets.KINDS}
    info, path = f"trialbox-{package.version}.dist-info", folder / f"trialbox-{package.version}-py3-none-any.whl"
    record = csv.writer(listing := io.StringIO())
    with zipfile.ZipFile(path, "w") as wheel:

        def add(name: str, content: bytes, executable: bool = False) -> None:
            watch(content)
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if executable else 0o100644) << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            record.writerow((name, f"sha256={digest}", len(content)))

        for prefix, source in sources.items():
            for name, entry in sorted(
                read_tree(source, lambda item: Path(item) == own / "_data" or is_dotenv(item.name)).items()
            ):
                if entry.kind == "file":
                    add(f"{prefix}/{name}", entry.read(), entry.executable)
        for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
            add(f"{info}/{name}", (package.read_text(name) or "").encode())
        add(f"{info}/WHEEL", b"Wheel-Version: 1.0\nGenerator: trialbox\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        record.writerow((f"{info}/RECORD", "", ""))
        wheel.writestr(zipfile.ZipInfo(f"{info}/RECORD"), listing.getvalue())
    return path


def locked_wheels(python: str, machine: str, cache: HostCache, say: Say) -> list[Path]:
    """pip checks the lock's hashes. It would read the markers for this machine, so those are applied here."""
    processor = machine.partition("/")[2]
    there = {"python_version": python, "python_full_version": f"{python}.9", "platform_machine": processor}
    there |= {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
    lines = []
    for line in _LOCK.read_text().replace("\\\n", " ").splitlines():
        pin, option, hashes = line.partition("--hash")
        if not (requirement := Requirement(pin)).marker or requirement.marker.evaluate(there):
            lines.append(f"{requirement.name}{requirement.specifier} {option}{hashes}")

    def fill(folder: Path) -> None:
        say(f"wheels for Python {python}: downloading")
        (folder / "wanted.txt").write_text("\n".join(lines))
        platforms = [*(f"manylinux_2_{minor}_{processor}" for minor in _GLIBC), f"manylinux2014_{processor}"]
        options = ["download", "-q", "--no-deps", "--require-hashes", "--only-binary=:all:", "-r", "wanted.txt"]
        options += [f"--python-version={python}", *(f"--platform={name}" for name in platforms)]
        run_tool([sys.executable, "-I", "-m", "pip", *options], f"wheels for Python {python}", say, cwd=folder)

    return sorted(cache.entry("wheels", (lines, python, machine), fill).glob("*.whl"))
