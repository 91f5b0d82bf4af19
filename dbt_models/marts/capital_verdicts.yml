models:
  - name: capital_verdicts
    description: >
      Each return's word on equity and on capital: a breach, or proof of none. A return that shows neither has no row.
