"""Installs trialbox from this bundle, with no network and no package but Python itself."""

# This is a bundle's __main__.py. Python 3.8 can start it, and is told what it needs.
import argparse
import importlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

_MARK = "installed-from-a-bundle"


def wheels_for_here(manifest: Any) -> Any:
    here, version = f"{sys.platform}/{platform.machine()}", "{}.{}".format(*sys.version_info)
    machine, pythons = manifest["shipment"]["machine"], manifest["pythons"]
    if machine != here:
        sys.exit(f"This bundle is for {machine}, and this machine is {here}. Make it on a machine of this kind.")
    if version not in pythons:
        sys.exit(
            f"This bundle is for Python {' or '.join(pythons)}, and this is {version}. Run it with that Python, or "
            "name the one that is here, 3.11 or later, with `trialbox bundle create --python`."
        )
    return pythons[version]


def build(reader: Any, names: Any, folder: Path) -> None:
    """pip runs from its own wheel, since a system's Python often lacks it."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        wheels = [Path(scratch, name) for name in names]
        for wheel in wheels:
            reader.copy(f"wheels/{wheel.name}", wheel)
        venv.create(folder, symlinks=True)
        (folder / _MARK).write_text(reader.checksum)
        pip = next(wheel for wheel in wheels if wheel.name.startswith("pip-"))
        options = (
            "--isolated install --quiet --no-index --no-deps --no-compile --no-cache-dir --no-warn-script-location"
        )
        argv = [folder / "bin/python", "-I", pip / "pip", *options.split(), "--disable-pip-version-check", *wheels]
        env = {"HOME": scratch, "PIP_CONFIG_FILE": os.devnull, "PIP_ROOT_USER_ACTION": "ignore"}
        if subprocess.call(list(map(str, argv)), env=env):
            sys.exit("pip could not install the bundle's wheels, so nothing was installed.")


def install(reader: Any, folder: Path) -> None:
    """An earlier install stays until the new one is whole."""
    names, earlier = wheels_for_here(reader.manifest), folder.with_name(f"{folder.name}.{os.getpid()}.earlier")
    if folder.exists() and not (folder / _MARK).exists() and any(folder.iterdir()):
        sys.exit(f"{folder} holds other things. Name another folder with --into.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    if folder.exists():
        folder.rename(earlier)
    try:
        build(reader, names, folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        if earlier.exists():
            earlier.rename(folder)
        raise
    shutil.rmtree(earlier, ignore_errors=True)


def linked(program: Path) -> str:
    """How to call it. A trialbox of another install is left as it is."""
    link = Path.home() / ".local/bin/trialbox"
    if not os.path.lexists(link):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(program)
    return str(link if link.resolve() == program.resolve() else program)


def main() -> None:
    container, bundle = importlib.import_module("container"), sys.argv[0]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, metavar="DIR", help="default: trialbox/program in your data folder")
    into = parser.parse_args().into
    folder = (
        into or Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "trialbox/program")
    ).resolve()
    try:
        with open(bundle, "rb") as file:
            install(container.Reader(file), folder)
        command = str(folder / "bin/trialbox") if into else linked(folder / "bin/trialbox")
    except (container.BundleError, OSError) as error:
        sys.exit(f"Cannot install from {bundle}: {error}")
    command = "trialbox" if shutil.which("trialbox") == command else shlex.quote(command)
    print(f"Installed trialbox in {folder}. Next:\n  {command} bundle load {shlex.quote(bundle)}")


if __name__ == "__main__":
    main()
