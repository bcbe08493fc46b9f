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
    # Jobs are billed by the minute, so what changes no verdict and asks for no work wakes nothing.
    # Where PDLC_APP_URL is set, the App's server hears these events itself.
    if: >-
      vars.PDLC_APP_URL == '' &&
      (github.event.action != 'edited' || github.event.changes.base) &&
      (github.event_name != 'pull_request_review' || github.event.review.state == 'changes_requested')
    runs-on: ubuntu-24.04
    timeout-minutes: 2
    steps:
      - run: "true"
