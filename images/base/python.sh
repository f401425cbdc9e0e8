#!/bin/sh
# python.sh PYTHON SOURCE TARGET: makes the default environment's Python from a copy of the runner's pytest.
# Images and host backends both use it. The copy keeps its records, so that pip can replace it with a task's own pin.
set -eu
"$1" -I -m venv --without-pip "$3"
site=$("$3/bin/python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
mv "$2"/site/* "$site"
mv "$2/pytest" "$3/bin"
rm -r "$2"
"$3/bin/python" -I -m compileall -q -j 0 -s "$3" -p /opt/python "$site"
