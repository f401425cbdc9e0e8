#!/bin/sh
# Stands before node and cargo on the PATH, and starts the real one with a probe.
name=${0##*/} home=${0%/bin/*} real=
set -f
IFS=:
for folder in $PATH; do
    if [ -f "$folder/$name" ] && [ -x "$folder/$name" ] && ! [ "$folder/$name" -ef "$0" ]; then
        real=$folder/$name
        break
    fi
done
unset IFS
[ "$real" ] || { echo "$name: command not found" >&2; exit 127; }
[ "$TRIALBOX_REPORT" ] || exec "$real" "$@"

if [ "$name" = node ]; then
    # Scripts often set NODE_OPTIONS, which would drop the probe.
    case $NODE_OPTIONS in *"$home/start.cjs"*) ;; *) export NODE_OPTIONS="--require \"$home/start.cjs\" $NODE_OPTIONS" ;; esac
    exec "$real" "$@"
fi

is_test=
for word; do
    shift
    case $is_test:$word in
    :test | :t)
        is_test=1
        set -- "$@" test --no-fail-fast --config "target.'cfg(all())'.runner=['$home/cargo_runner.sh']"
        export RUSTDOC=true # Doc tests are in the files that the agent writes, so they are not run.
        ;;
    1:--no-fail-fast) ;;
    *) set -- "$@" "$word" ;;
    esac
done
exec "$real" "$@"
