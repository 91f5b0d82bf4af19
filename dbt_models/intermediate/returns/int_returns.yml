models:
  - name: int_returns
    description: >
      One row for each filer, quarter and line, with a column for each item, for checks that compare items.
