#!/bin/sh
# Builds dist/package. npm runs this before it packs a checkout, and when it installs from a git URL.
set -eu
# pnpm runs it too, after installing the workspace, where no package is wanted.
case ${npm_config_user_agent-} in pnpm/*) exit ;; esac

cd "$(dirname "$0")/.."
export PATH="$PWD/.tools/bin:$PATH" TURBO_TELEMETRY_DISABLED=1
sh scripts/prepare.sh "$PWD" node pnpm
node scripts/package.ts
