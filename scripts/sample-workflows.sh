#!/usr/bin/env bash
# Has the bundled `pdlc init` write its workflows with every toolchain's steps, in full and for the gate alone.
#
#   scripts/sample-workflows.sh <empty folder>
set -euo pipefail
cli="$(cd "$(dirname "$0")/.." && pwd)/dist/cli.js"

for flag in --yes --gate-only; do
  mkdir -p "$1/sample$flag"/{.pdlc,.github/workflows}
  (
    cd "$1/sample$flag"
    git init --quiet
    touch package.json uv.lock pyproject.toml go.mod pom.xml Cargo.toml a_test.{py,go,java,rs} a.test.js
    # With a configuration in place, init runs no command.
    echo "commands: { test: make }" >.pdlc/config.yml
    printf 'name: "Build: C++"\non: pull_request\n' >.github/workflows/ci.yml
    env -i PATH="$PATH" node "$cli" init --yes "$flag" >/dev/null
  )
done
