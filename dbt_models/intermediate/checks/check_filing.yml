models:
  - name: check_filing
    description: >
      Gaps between returns, each stop once, and returns that follow a registered exit.
