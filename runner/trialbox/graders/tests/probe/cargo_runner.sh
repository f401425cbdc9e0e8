#!/bin/sh
# cargo starts each test program through this. The program lists its tests, and logs their outcomes to a file.
program=$1 stem=$TRIALBOX_REPORT.${1##*/}.$$
shift
unset TRIALBOX_REPORT RUSTDOC
{ echo "$CARGO_PKG_NAME/${program##*/}"; "$program" --list "$@"; } >"$stem.list" 2>/dev/null
grep -q ': test$' "$stem.list" || exec "$program" "$@"
exec "$program" --logfile "$stem.log" "$@"
