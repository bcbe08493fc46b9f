name: pdlc
description: Label an issue, get a reviewed pull request whose merge is blocked until tests prove each criterion.
branding:
  icon: check-circle
  color: green
inputs:
  job:
    description: Which job of pdlc.yml this is. One of wake, work, recover, judge and publish.
    required: true
  target:
    description: For work and recover, the number of an issue or pull request. For judge and publish, a commit.
  lane:
    description: For work, which of an issue's jobs this is. Empty for the first.
  evidence:
    description: For publish, the judge job's output.
  github-token:
    description: The token for GitHub's API and for git.
    default: ${{ github.token }}
  app-url:
    description: For work and publish in App mode, the address of the App's server. Needs `id-token` set to write.
  anthropic-api-key:
    description: For work, the model key.
  anthropic-base-url:
    description: For work, the address of a gateway that serves the Messages API.
  anthropic-federation-rule-id:
    description: For work with no key, the federation rule that trusts this repository. Needs `id-token` set to write.
  anthropic-organization-id:
    description: For work with no key, the organization that holds the federation rule.
  anthropic-service-account-id:
    description: For work with no key, the service account to act as, if the rule asks for one.
outputs:
  evidence:
    description: What the judge job found, for the publish job.
runs:
  using: node24
  main: dist/action.cjs
