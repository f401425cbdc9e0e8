#!/bin/sh
# Installs Debian packages during a build, through the host's mirror and certificates, and leaves no trace of either.
set -eu
[ $# -gt 0 ] || exit 0
here=$(dirname "$0")
. /etc/os-release
export DEBIAN_FRONTEND=noninteractive
: >"$here/apt.conf"
if [ -s "$here/host/ca.crt" ]; then
  echo "Acquire::https::CAInfo \"$here/host/ca.crt\";" >>"$here/apt.conf"
fi
if [ -n "${DEBIAN_MIRROR:-}" ]; then
  printf 'deb %s %s main\n' "$DEBIAN_MIRROR" "$VERSION_CODENAME" "$DEBIAN_MIRROR" "$VERSION_CODENAME-updates" \
    "${SECURITY_MIRROR:-$DEBIAN_MIRROR-security}" "$VERSION_CODENAME-security" >"$here/sources.list"
  echo "Dir::Etc::SourceList \"$here/sources.list\"; Dir::Etc::SourceParts \"-\";" >>"$here/apt.conf"
fi
# A mirror may lack the updates. If it lacks the packages, the next line says so.
apt-get -c "$here/apt.conf" -q update || true
apt-get -c "$here/apt.conf" -q -y -o Dpkg::Options::=--force-unsafe-io install --no-install-recommends "$@"
apt-get clean
rm -rf /var/lib/apt/lists/*
