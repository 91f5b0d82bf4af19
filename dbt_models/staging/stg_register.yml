models:
  - name: stg_register
    description: >
      One row for each registered name. Renames, mergers and exits apply only once their quarter has come.
