#!/bin/sh
# The installed `signalbox` command. It is a shell script so that it starts on a machine whose Node is too old.
set -eu
root=$(dirname "$(dirname "$(readlink -f "$0")")")
# With these two, `up` and `demo` provide PostgreSQL and nats-server when they first need them.
export SIGNALBOX_TOOLCHAIN="$root/scripts/toolchain.sh"
export SIGNALBOX_TOOLS="${SIGNALBOX_TOOLS:-${XDG_DATA_HOME:-${HOME:?set HOME or SIGNALBOX_TOOLS}/.local/share}/signalbox/tools}"
case $SIGNALBOX_TOOLS in /*) ;; *) SIGNALBOX_TOOLS=$PWD/$SIGNALBOX_TOOLS ;; esac

new_enough() {
  version=$("$1" --version 2>/dev/null) && version=${version#v} && [ "${version%%.*}" -ge 24 ]
}

node=node
if ! new_enough node; then
  node=$SIGNALBOX_TOOLS/bin/node
  new_enough "$node" || sh "$SIGNALBOX_TOOLCHAIN" "$SIGNALBOX_TOOLS" node >&2
fi
exec "$node" "$root/dist/package/bin/signalbox.js" "$@"
