#!/bin/sh
# go starts each test program through this. One that exits in a package's init never records "ended".
case $TRIALBOX_REPORT:$1 in ?*:*.test) printf '["begun", "%s"]\n' "$PWD" >>"$TRIALBOX_REPORT" ;; esac
exec "$@"
