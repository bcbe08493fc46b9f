# A pull request controls the workflows that its own events run, so this one holds nothing and does nothing.
# Its end wakes pdlc.yml, which runs from the default branch.
name: pdlc-signal

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, closed]
  pull_request_review:
    types: [submitted]
  merge_group:

permissions: {}

jobs:
  signal:
    name: signal
    runs-on: ubuntu-24.04
    timeout-minutes: 2
    steps:
      - run: "true"
