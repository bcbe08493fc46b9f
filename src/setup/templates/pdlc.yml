name: pdlc
run-name: >-
  ${{ inputs.job && format('pdlc {0} {1}', inputs.job, inputs.target) || 'pdlc wake' }}${{ inputs.lane > 1 && format(' lane {0}', inputs.lane) || '' }}

on: # zizmor: ignore[dangerous-triggers] workflow_run only wakes pdlc: that job runs none of a pull request's code
  issues:
    types: [opened, labeled, closed, reopened]
  issue_comment:
    types: [created]
  workflow_run:
    # Name the repository's own CI here too, and pdlc mends what it finds.
    workflows: [pdlc-signal, CI]
    types: [completed]
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:
    inputs:
      job:
        description: The job to run
        type: choice
        options: [work, judge]
        required: true
      target:
        description: For work, the number of an issue or pull request. For judge, a commit.
        required: true
      lane:
        description: Leave this empty. pdlc numbers the further jobs of a wide plan with it.

permissions: {}

# One work job at a time for each issue and lane, and one judge for each commit. A wake-up never waits.
concurrency:
  group: pdlc-${{ inputs.job || 'wake' }}-${{ inputs.target || github.run_id }}-${{ inputs.lane || 1 }}
  cancel-in-progress: false

jobs:
  wake:
    name: wake
    # Where the variable PDLC_APP_URL is set, the App's server does this job.
    if: >-
      vars.PDLC_APP_URL == '' && (
      github.event_name == 'schedule' ||
      (github.event_name == 'workflow_run' && github.event.workflow_run.conclusion != 'skipped' &&
        (github.event.workflow_run.name == 'pdlc-signal' || startsWith(github.event.workflow_run.head_branch, 'pdlc/'))) ||
      (github.event_name == 'issue_comment' && contains(github.event.comment.body, '/pdlc')) ||
      (github.event_name == 'issues' && (github.event.action == 'opened' || github.event.action == 'labeled') &&
        contains(github.event.issue.labels.*.name, 'pdlc')) ||
      (github.event_name == 'issues' && (github.event.action == 'closed' || github.event.action == 'reopened') &&
        github.event.issue.issue_dependencies_summary.total_blocking > 0))
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      actions: write # starts the other jobs
      contents: read # finds the runs that are under way
      issues: write # reacts, and answers people who may not command pdlc
      pull-requests: write # the same, on a pull request
      statuses: write # sets pdlc/gate to pending
    steps:
      - uses: your-org/pdlc@v0
        with:
          job: wake

  work:
    name: work
    if: inputs.job == 'work'
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    permissions:
      actions: write # starts the judge, further lanes, or its own successor
      contents: write # pushes branches and the run log
      id-token: write # proves to the App's server which job this is; without the App you may delete it
      issues: write # comments on the issue
      pull-requests: write # opens and reviews the pull request
      statuses: write # sets pdlc/gate to pending
    steps:
      # Install the project's toolchain here, and the same in the judge job.
      - uses: your-org/pdlc@v0
        with:
          job: work
          app-url: ${{ vars.PDLC_APP_URL }}
          target: ${{ inputs.target }}
          lane: ${{ inputs.lane }}
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env] an environment is optional

  recover:
    name: recover
    needs: work
    if: always() && inputs.job == 'work' && needs.work.result == 'failure'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      actions: write # starts the work job again, a bounded number of times
      issues: write # says so when it gives up
      pull-requests: write # the same, on a pull request
    steps:
      - uses: your-org/pdlc@v0
        with:
          job: recover
          target: ${{ inputs.target }}

  judge:
    name: judge
    if: inputs.job == 'judge'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: read # fetches the commit
      pull-requests: read # finds its pull requests
    outputs:
      evidence: ${{ steps.judge.outputs.evidence }}
    steps:
      # Install the project's toolchain here, and the same in the work job.
      - id: judge
        uses: your-org/pdlc@v0
        with:
          job: judge
          target: ${{ inputs.target }}

  publish:
    name: publish
    needs: judge
    if: always() && inputs.job == 'judge'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      actions: write # sends pdlc back to work on a red gate
      contents: write # records the verdict in the run log
      id-token: write # proves to the App's server which job this is; without the App you may delete it
      issues: write # comments
      pull-requests: write # marks the pull request ready
      statuses: write # posts pdlc/gate
    steps:
      - uses: your-org/pdlc@v0
        with:
          job: publish
          app-url: ${{ vars.PDLC_APP_URL }}
          target: ${{ inputs.target }}
          evidence: ${{ needs.judge.outputs.evidence }}
