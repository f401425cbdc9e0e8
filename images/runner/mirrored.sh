#!/bin/sh
# Runs an installer with the user's certificates and pip settings. They are read anew at each step, since a change of
# them does not invalidate the cache of an earlier one.
set -eu
cat /etc/ssl/certs/ca-certificates.crt /run/secrets/ca >/tmp/ca.crt
export SSL_CERT_FILE=/tmp/ca.crt PIP_CERT=/tmp/ca.crt PIP_CONFIG_FILE=/run/secrets/pip PIP_NO_CACHE_DIR=1
exec "$@"
