models:
  - name: filings
    description: >
      Each insurer's filing record as it is published, with periods written as 2023Q4.
