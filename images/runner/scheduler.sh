#!/bin/sh
# Starts Dask's scheduler. The first start makes the cluster's key: whoever holds it is a member, and no one else.
set -eu
umask 077
cd "$DASK_CONFIG"
if [ ! -e dask.yaml ]; then
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 3650 -subj /CN=trialbox \
    -addext keyUsage=critical,digitalSignature,keyCertSign -keyout key.pem -out cert.pem
  cat >settings <<END
distributed:
  comm:
    require-encryption: true
    tls:
      ca-file: $PWD/cert.pem
      scheduler: &member {cert: $PWD/cert.pem, key: $PWD/key.pem}
      worker: *member
      client: *member
END
  mv settings dask.yaml
fi
exec dask scheduler "$@"
