#!/bin/sh
# toolchain.sh TOOLS PROGRAM...
# Links any of node, pnpm, postgres and nats-server into TOOLS/bin, without root and without changing the system.
# For each it takes the first that works: one already installed, conda-forge, then apt or Homebrew.
set -eu
tools=$1
bin=$tools/bin
shift
mkdir -p "$bin"

# Commands started together take turns. macOS has no flock, and goes without.
if command -v flock >/dev/null; then
  exec 8>"$tools/toolchain.lock"
  flock 8
fi

have() { command -v "$1" >/dev/null; }

# at_least MAJOR MINOR PROGRAM: does the program run, and report this version or a later one?
at_least() {
  "$3" --version 2>/dev/null | sed -nE '1s/^[^0-9]*([0-9]+)\.([0-9]+).*/\1 \2/p' |
    { read -r major minor && [ $((major * 1000 + minor)) -ge $(($1 * 1000 + $2)) ]; }
}

# adopt NAME MAJOR MINOR CANDIDATE...: links the first candidate that is new enough.
adopt() {
  name=$1 major=$2 minor=$3
  shift 3
  at_least "$major" "$minor" "$bin/$name" && return
  for candidate in "$@"; do
    if at_least "$major" "$minor" "$candidate"; then
      ln -sf "$(readlink -f "$candidate")" "$bin/$name"
      return
    fi
  done
  return 1
}

from_conda() {
  for conda in micromamba mamba conda; do
    have "$conda" || continue
    echo "Installing $2 from conda-forge"
    rm -rf "${tools:?}/$1"
    "$conda" create -y -q -p "$tools/$1" --override-channels -c conda-forge "$2" >/dev/null && return
    echo "$conda could not install it"
  done
  return 1
}

# from_apt PACKAGE [RELEASE]: unpacks a Debian package. Its own copy of the package lists is what makes root unnecessary.
# With a release, the package is that release's, from the mirror that this machine has for Debian. It may not run here, so
# it gets a folder of its own, where it replaces nothing that does.
from_apt() (
  have apt-get || exit 1
  echo "Unpacking $1 from apt${2:+ ($2)}"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  mkdir -p "$work/lists/partial" "$work/cache"
  cd "$work"
  sources=
  apt() { apt-get -qq -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)" $sources "$@"; }
  if [ -n "${2-}" ]; then
    mirror=$(apt indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | head -n 1)
    [ -n "$mirror" ] || exit 1
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" >sources.list
    sources="-o Dir::Etc::sourcelist=$work/sources.list -o Dir::Etc::sourceparts=-"
  fi
  apt update 2>/dev/null || true
  apt download "$1" && dpkg-deb -x ./*.deb "$tools/apt${2:+-$2}"
)

from_brew() { have brew && brew install "$1"; }

from_npm() {
  have npm || return 1
  echo "Installing $2 from npm"
  npm install --silent --global --prefix "$tools/$1" "$2"
}

missing() {
  echo "Signalbox needs $1, and could not provide it. Install it ($2), put it on PATH, and run this again."
  exit 1
}

brewed=$(brew --prefix 2>/dev/null || echo /opt/homebrew)

node_found() {
  adopt node 24 0 "$(command -v node || true)" "$tools/node/bin/node" "$brewed/opt/node@24/bin/node"
}
provide_node() {
  node_found ||
    { from_conda node nodejs=24.16 && node_found; } ||
    { from_brew node@24 && node_found; } ||
    { from_npm node node@24 && node_found; } ||
    missing "Node.js 24 or newer" "see nodejs.org, or install micromamba"
}

provide_pnpm() {
  # The npm beside our Node is the one that is sure to run on it.
  PATH=$(dirname "$(readlink -f "$bin/node")"):$PATH
  pnpm_version=$(node -p 'require("./package.json").packageManager.split("@")[1]')
  if [ "$("$bin/pnpm" --version 2>/dev/null)" != "$pnpm_version" ]; then
    from_npm pnpm "pnpm@$pnpm_version" || missing "npm, to install pnpm $pnpm_version" "it comes with Node.js"
    ln -sf "$tools/pnpm/bin/pnpm" "$bin/pnpm"
  fi
}

# The private server takes initdb, and a backup pg_dump and pg_restore, from the folder that this link leads to.
postgres_found() {
  for folder in "$(dirname "$(readlink -f "$(command -v postgres || echo .)")")" /usr/lib/postgresql/*/bin \
    /usr/pgsql-*/bin "$tools/postgres/bin" "$tools"/apt/usr/lib/postgresql/*/bin "$brewed"/opt/postgresql*/bin; do
    at_least 15 0 "$folder/initdb" && at_least 15 0 "$folder/pg_dump" && adopt postgres 15 0 "$folder/postgres" && return
  done
  return 1
}
postgres_from_apt() { from_apt "postgresql-$1" && from_apt "postgresql-client-$1"; }
provide_postgres() {
  postgres_found ||
    { from_conda postgres postgresql=18.6 && postgres_found; } ||
    { { postgres_from_apt 17 || postgres_from_apt 16 || postgres_from_apt 15; } && postgres_found; } ||
    { from_brew postgresql@18 && postgres_found; } ||
    missing "the PostgreSQL server, 15 or newer" "apt-get install postgresql, or install micromamba"
}

# nats_found MINOR
nats_found() {
  adopt nats-server 2 "$1" "$(command -v nats-server || true)" /usr/sbin/nats-server "$tools"/apt*/usr/*bin/nats-server \
    "$tools/nats/bin/nats-server" "$brewed/bin/nats-server"
}
# A full disk can hang 2.9 until it is restarted, so it is the last choice. Debian 12 has no other, but Debian 13's runs there.
# The search for a newer one is made once, since the installed command comes here at every start.
provide_nats_server() {
  nats_found 10 ||
    { [ -e "$tools/nats-searched" ] && nats_found 9; } ||
    { from_conda nats nats-server 2>/dev/null && nats_found 10; } ||
    { grep -qs '^12\.' /etc/debian_version && from_apt nats-server trixie && nats_found 10; } ||
    { from_apt nats-server && nats_found 10; } ||
    { from_brew nats-server && nats_found 10; } ||
    { nats_found 9 && touch "$tools/nats-searched"; } ||
    missing "nats-server 2.9 or newer" "apt-get install nats-server, or see nats.io"
}

for program; do "provide_$(echo "$program" | tr - _)"; done
