rules:
  unpinned-uses:
    config:
      policies:
        # The templates follow pdlc's major tag, so that users get its fixes. Every other action is pinned to a commit.
        your-org/pdlc: ref-pin
        "*": hash-pin
