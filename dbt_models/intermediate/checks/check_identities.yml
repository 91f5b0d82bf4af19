models:
  - name: check_identities
    description: >
      Accounting identities, classes against their total, and totals printed in the file.
