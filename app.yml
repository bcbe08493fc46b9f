# The manifest from which `npm start` registers the App. A later change here must also be made in the App's settings.
# App names are unique on GitHub, which lets you choose another as you register.
name: pdlc
description: Takes a labelled issue to a reviewed pull request, and gates the merge.
url: https://github.com/your-org/pdlc
public: false

default_permissions:
  actions: write # starts the jobs, and asks GitHub which job wants a token
  actions_variables: read # reads PDLC_APP_URL, to leave the Action's repositories alone
  checks: write # pdlc/gate
  contents: write # pushes the reviewed result, signs commits, marks a pull request ready
  issues: write # reacts and comments
  merge_queues: read # hears that a commit is queued
  metadata: read # looks up who may command pdlc
  pull_requests: write # opens and reviews pull requests

default_events:
  - check_run
  - check_suite
  - issue_comment
  - issues
  - merge_group
  - pull_request
  - pull_request_review
  - workflow_run
