#!/usr/bin/env bash
# Commits the bundle on a detached HEAD, and tags that commit with the version and its major part. Pushes nothing.
#
#   scripts/release.sh <owner>/<repository>
set -euo pipefail
cd "$(dirname "$0")/.."

repository="${1:-}"
version="v$(node -p 'require("./package.json").version')"
fail() {
  echo "$1" >&2
  exit 1
}
[[ "$repository" =~ ^[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+$ ]] || fail "Name the releasing repository, as <owner>/<repository>."
[[ "$version" =~ ^v[0-9]+\.[0-9]+\.[0-9]+$ ]] || fail "$version would move the major tag. Give package.json a version such as 1.2.3."
[[ -z "$(git status --porcelain)" ]] || fail "The checkout has changes. Commit them first."

git switch --quiet --detach
# The templates are bundled, and `pdlc init` must write workflows that use this repository's action.
git grep -lz your-org/pdlc -- src README.md docs app.yml |
  xargs -0 sed -i -E "s#your-org/pdlc@v[0-9]+#your-org/pdlc@${version%%.*}#g; s#your-org/pdlc#$repository#g"
PDLC_DIST=dist npm run --silent bundle
# The bundle is committed, so an install from the tag has nothing to build.
npm pkg delete scripts.prepare
git add --force dist
git -c user.name=pdlc -c user.email=pdlc@users.noreply.invalid commit --quiet --all --message "Release $version"
git tag "$version"
git tag --force "${version%%.*}"
