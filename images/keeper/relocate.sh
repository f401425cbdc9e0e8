#!/bin/sh
# relocate.sh PYTHON FOLDER: copies a Python into the keeper's folder, with its libraries and their loader.
# The keeper's image uses it, and so does bubblewrap for an exported image.
set -eu
python=$(readlink -f "$1")
cd "$2"
mkdir bin lib
cp "$python" bin/python3
library=$("$python" -I -c 'import os; print(os.path.dirname(os.__file__))')
tar -C "${library%/*}" -c --exclude site-packages --exclude test --exclude 'config-*' "${library##*/}" | tar -C lib -x
ldd "$python" lib/python3*/lib-dynload/_ctypes.* | grep '(0x' | grep -o '/[^ ]*' | sort -u | xargs cp -L -t lib
ln -s lib/ld-linux* loader
"$python" -I -m compileall -q -d /opt/keeper/keeper keeper
