sources:
  - name: inputs
    description: Written into the run's own DuckDB file before dbt starts. A quarter is 4 * year + 0..3.
    tables:
      - name: run
        description: One row with the quarter, method, line and regime of this run.
      - name: figures
        description: The standing version of every figure loaded, for all periods.
      - name: error_cells
        description: Cells that hold a spreadsheet's error, for figures that no later load gave.
      - name: printed_totals
        description: Totals printed in the files, beside the sum of the rows that they close.
      - name: calendar
        description: Each quarter with returns, and whether at least half of the active insurers filed for it.
      - name: register
        description: The insurer register.
      - name: decisions
        description: The analyst's decisions on figures.
      - name: absolute_tests
        description: The range that passes each absolute test, from the regime and the settings.
