# main holds no bundle. A release is one commit on top of main that adds dist/, and only tags lead to it.
name: Release

on:
  workflow_dispatch:

permissions: {}

concurrency:
  group: release
  cancel-in-progress: false

jobs:
  release:
    name: release
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    permissions:
      contents: write # pushes the tags and makes the release
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: .ci/run
      - name: Bundle, and tag the version in package.json
        run: scripts/release.sh "$GITHUB_REPOSITORY"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version="v$(node -p 'require("./package.json").version')"
          gh auth setup-git
          # Only the major tag is forced, so a version that is out already stops the whole push.
          git push --atomic origin "refs/tags/$version" "+refs/tags/${version%%.*}"
          gh release create "$version" --verify-tag --generate-notes
