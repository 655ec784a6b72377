#!/bin/sh
# prepare.sh ROOT PROGRAM...
# Brings those programs, dependencies and the build up to date. When all three are current it costs two `find`s.
set -eu
cd "$1"
shift
mkdir -p .tools/bin

# Commands started together take turns. macOS has no flock, and goes without.
if command -v flock >/dev/null; then
  exec 9>.tools/lock
  flock 9
fi

# stale STAMP PATH...: is the stamp missing, or anything under the paths newer than it?
stale() {
  stamp=$1
  shift
  [ ! -e "$stamp" ] || [ -n "$(find "$@" \( -name node_modules -o -name gen -o -name .turbo \) -prune \
    -o -type f ! -name '*.test.ts' -newer "$stamp" -print | head -n 1)" ]
}

# Shows a step's output only when it fails.
quietly() {
  "$@" >.tools/step.log 2>&1 || { cat .tools/step.log; exit 1; }
}

for program; do [ -x ".tools/bin/$program" ] || rm -f .tools/ready; done
if stale .tools/ready scripts/toolchain.sh package.json; then
  sh scripts/toolchain.sh "$PWD/.tools" "$@"
  touch .tools/ready
fi

if stale node_modules/.installed pnpm-lock.yaml; then
  echo "Installing dependencies"
  quietly pnpm install --frozen-lockfile
  touch node_modules/.installed
fi

if stale dist/.built apps packages proto pnpm-lock.yaml scripts/bundle*.ts; then
  echo "Building"
  touch .tools/build-started
  quietly pnpm turbo run bundle
  touch -r .tools/build-started dist/.built
fi
