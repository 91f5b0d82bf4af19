models:
  - name: check_filing
    description: >
      Gaps between returns, and each stop once.
