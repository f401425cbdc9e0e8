#!/bin/sh
# Copies the base's Python into /opt/keeper, with its libraries and their loader.
set -eu
cd /opt/keeper
python=$(readlink -f /usr/bin/python3)
mkdir bin lib
cp "$python" bin/python3
cp -a "/usr/lib/${python##*/}" lib/
ldd "$python" lib/python3*/lib-dynload/_ctypes.* | grep '(0x' | grep -o '/[^ ]*' | sort -u | xargs cp -L -t lib
ln -s lib/ld-linux* loader
/usr/bin/python3 -I -m compileall -q keeper
