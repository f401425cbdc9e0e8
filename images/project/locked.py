"""locked.py FOLDER RUNTIME WORKSPACE: installs a workspace's dependencies from the files that tasks/locks.py chose."""

import os
import shutil
import sys
import tomllib
from pathlib import Path

from confined import app, folder, lacks, make_venv, pip, python, refuse_passwords, run, runtime

# Before the installed packages, since one of them may be a release of the project itself.
OWN_CODE = (
    "import os, sys; at = sys.path.index({site!r}); "
    "sys.path[at:at] = [p for p in {inner!r} if not __import__('os').path.exists(p + '/__init__.py')] + [{top!r}]\n"
)
PROBE = (
    "import os, sys; home = os.getenv('TRIALBOX_GRADER'); "
    "home and (sys.path.append(home), __import__('trialbox_probe.start'))\n"
)


def wrap(program: Path, variables: str) -> None:
    """Left alone, these tools would install again before they run anything."""
    (folder / "bin" / program.name).write_text(f'#!/bin/sh\n{variables} exec {program} "$@"\n')
    (folder / "bin" / program.name).chmod(0o755)


def from_npm() -> None:
    run("npm", "ci", "--include=dev", "--no-audit", "--no-fund")


def from_pnpm() -> None:
    version, program = (app / "pnpm").read_text().strip(), folder / "pnpm/bin/pnpm"
    run("npm", "install", "--global", "--prefix", folder / "pnpm", "--no-audit", "--no-fund", f"pnpm@{version}")
    os.environ["CI"] = "true"
    run(program, "install", "--frozen-lockfile", "--store-dir", "/tmp/store", "--package-import-method", "copy")
    settings = ("verify_deps_before_run", "manage_package_manager_versions", "update_notifier")
    wrap(program, " ".join(f"{tool}_config_{name}=false" for tool in ("npm", "pnpm") for name in settings))


def from_uv() -> None:
    """pip does the installing, because the lock's own addresses would pass by the host's mirror."""
    lock = tomllib.loads((app / "uv.lock").read_text(encoding="utf-8"))
    options = [] if lock.get("conflicts") else ["--all-groups", "--all-extras"]
    options += ["--no-hashes"] * any("git" in package["source"] for package in lock["package"])
    run("uv", "export", "--quiet", "--frozen", "--no-emit-project", "--python", python, *options, "-o", "pins.txt")
    run(*pip, "--no-deps", "--ignore-installed", "-r", "pins.txt")
    wrap(runtime / "bin/uv", f"UV_NO_SYNC=1 UV_PROJECT_ENVIRONMENT={folder}/venv")


def from_pip() -> None:
    for name in (app / "pip").read_text(encoding="utf-8").splitlines():
        run(*pip, "-r", name)


(folder / "bin").mkdir(exist_ok=True)
if (app / "package.json").exists():
    from_pnpm() if (app / "pnpm").exists() else from_npm()
if (app / "uv.lock").exists() or (app / "pip").exists():
    make_venv()
    from_uv() if (app / "uv.lock").exists() else from_pip()
    if lacks("pytest"):
        run(*pip, "pytest<10")
    site, top = next(folder.glob("venv/lib/python3*/site-packages")), sys.argv[3]
    (site / "trialbox.pth").write_text(
        OWN_CODE.format(site=str(site), inner=[f"{top}/src", f"{top}/lib"], top=top) + PROBE
    )
modules = app / "node_modules"
modules.mkdir(exist_ok=True)
for record in (".package-lock.json", ".modules.yaml"):  # They hold the registry's address.
    (modules / record).unlink(missing_ok=True)
for item in set(app.iterdir()) - {modules}:
    shutil.rmtree(item) if item.is_dir() and not item.is_symlink() else item.unlink()
refuse_passwords()
