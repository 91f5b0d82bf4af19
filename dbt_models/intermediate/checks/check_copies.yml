models:
  - name: check_copies
    description: >
      Returns that equal another period's. The later one is the copy, unless the earlier breaks its year's running
      total.
