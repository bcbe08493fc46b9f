name: Ask pdlc
description: Describe a feature or a bug, and pdlc opens a pull request for it.
labels: [pdlc]
body:
  - type: textarea
    id: request
    attributes:
      label: What should change?
      description: Say who needs it and why. For a bug, say what you did, what happened and what you expected.
    validations:
      required: true
  - type: textarea
    id: done
    attributes:
      label: How will you know that it works?
      description: Each example here becomes a criterion that a test must prove.
  - type: textarea
    id: scope
    attributes:
      label: What must stay as it is?
