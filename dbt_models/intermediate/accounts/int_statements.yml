models:
  - name: int_statements
    description: >
      One row for each insurer, quarter, line and basis: a year of flows beside closing balances.
