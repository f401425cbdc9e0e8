"""make_python.py PACKAGES TARGET SEEN_AS: makes the default environment's Python from a copy of the runner's pytest.

Images and host backends both use it. The copy keeps its records, so that pip can replace it with a task's own pin.
"""

import compileall
import os
import shlex
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

packages, target, seen_as = map(Path, sys.argv[1:])
venv.create(target, symlinks=os.name == "posix")
site, scripts = (Path(sysconfig.get_path(name, "venv", {"base": str(target)})) for name in ("purelib", "scripts"))
for item in packages.iterdir():
    shutil.move(item, site)
packages.rmdir()
(site / "trialbox-grader.pth").write_text(
    "import os, sys; home = os.getenv('TRIALBOX_GRADER'); "
    "home and (sys.path.append(home), __import__('trialbox_probe.start'))\n"
)

program = 'import pytest\n\nif __name__ == "__main__":\n    raise SystemExit(pytest.main())\n'
python = str(seen_as / "bin" / "python")
if os.name == "nt":
    (scripts / "pytest.cmd").write_text('@"%~dp0python.exe" -P -m pytest %*\n')
    shutil.copy(scripts / "python.exe", scripts / "python3.exe")
else:
    is_plain = shlex.quote(python) == python and len(python) < 120
    start = f"#!{python}" if is_plain else f"#!/bin/sh\n'''exec' {shlex.quote(python)} \"$0\" \"$@\"\n' '''"
    (scripts / "pytest").write_text(f"{start}\n{program}", encoding="utf-8")
    (scripts / "pytest").chmod(0o755)
compileall.compile_dir(site, quiet=1, stripdir=str(target), prependdir=str(seen_as))
