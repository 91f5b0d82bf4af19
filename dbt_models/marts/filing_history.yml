models:
  - name: filing_history
    description: >
      Each insurer's filing record as it stood in each quarter.
