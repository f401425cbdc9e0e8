#!/bin/sh
# npm.sh FOLDER PACKAGE...: installs an agent program and runs none of its code. Images and host backends both use it.
set -eu
folder=$1
shift
command -v npm >/dev/null || { echo "npm is not installed. Install your system's npm package." >&2; exit 1; }
npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --no-save --no-package-lock -- "$@"
# It records the registry's address, which may hold a password.
rm -f "$folder/node_modules/.package-lock.json"
