sources:
  - name: inputs
    description: >
      Written into the warehouse before any model runs: by Solvigil from a home, or by the macro `load_sample`.
      Both take each table's columns from here. A quarter is 4 * year + 0..3.
    tables:
      - name: run
        description: One row with the quarter, method, line and regime of this run.
        columns:
          - {name: as_of, data_type: integer}
          - {name: method, data_type: varchar}
          - {name: line, data_type: varchar}
          - {name: minimum, data_type: double}
      - name: businesses
        description: >
          What every model calls an insurer is one business, which is a name in one sector. A composite has several.
          Each has the regime's proxy for its required capital, if there is one.
        columns:
          - {name: insurer, data_type: varchar}
          - {name: name, data_type: varchar}
          - {name: sector, data_type: varchar}
          - {name: is_life, data_type: boolean}
          - {name: proxy_floor, data_type: double}
          - {name: proxy_premium_share, data_type: double}
          - {name: proxy_liability_share, data_type: double}
      - name: figures
        description: The standing version of every figure loaded, for all periods.
        columns:
          - {name: insurer, data_type: varchar}
          - {name: quarter, data_type: integer}
          - {name: line, data_type: varchar}
          - {name: item, data_type: varchar}
          - {name: value, data_type: double}
          - {name: is_nil, data_type: boolean}
          - {name: basis, data_type: varchar}
          - {name: source, data_type: varchar}
      - name: error_cells
        description: Cells that hold a spreadsheet's error, for figures that no later load gave.
        columns:
          - {name: insurer, data_type: varchar}
          - {name: quarter, data_type: integer}
          - {name: line, data_type: varchar}
          - {name: item, data_type: varchar}
          - {name: error, data_type: varchar}
          - {name: source, data_type: varchar}
      - name: printed_totals
        description: Totals printed in the files, beside the sum of the rows that they close.
        columns:
          - {name: insurer, data_type: varchar}
          - {name: quarter, data_type: integer}
          - {name: line, data_type: varchar}
          - {name: item, data_type: varchar}
          - {name: printed, data_type: double}
          - {name: parts, data_type: double}
          - {name: source, data_type: varchar}
      - name: calendar
        description: Each quarter with returns, and whether at least half of the active insurers filed for it.
        columns:
          - {name: quarter, data_type: integer}
          - {name: is_full, data_type: boolean}
      - name: register
        description: The insurer register.
        columns:
          - {name: insurer, data_type: varchar}
          - {name: kind, data_type: varchar}
          - {name: continues_as, data_type: varchar}
          - {name: joined, data_type: integer}
          - {name: exited, data_type: integer}
          - {name: year_end, data_type: integer}
          - {name: ytd_includes_predecessor, data_type: boolean}
          - {name: is_own, data_type: boolean}
      - name: decisions
        description: The analyst's decisions on figures.
        columns:
          - {name: position, data_type: integer}
          - {name: insurer, data_type: varchar}
          - {name: quarter, data_type: integer}
          - {name: line, data_type: varchar}
          - {name: item, data_type: varchar}
          - {name: action, data_type: varchar}
          - {name: value, data_type: double}
          - {name: reason, data_type: varchar}
          - {name: place, data_type: varchar}
      - name: absolute_tests
        description: The range that passes each absolute test, from the regime and the settings.
        columns:
          - {name: ratio, data_type: varchar}
          - {name: low, data_type: double}
          - {name: high, data_type: double}
      - name: scenarios
        description: The user's stress scenarios. A row moves one item by a percentage.
        columns:
          - {name: scenario, data_type: varchar}
          - {name: item, data_type: varchar}
          - {name: change, data_type: double}
      - name: own_ratio_definitions
        description: The user's ratios, under the columns of `ratio_definitions`.
        columns:
          - {name: ratio, data_type: varchar}
          - {name: inputs, data_type: varchar}
          - {name: uses_flows, data_type: boolean}
          - {name: looks_back, data_type: boolean}
          - {name: is_over_equity, data_type: boolean}
          - {name: is_over_premium, data_type: boolean}
          - {name: uses_expenses, data_type: boolean}
          - {name: uses_triangles, data_type: boolean}
      - name: formula_steps
        description: The formula of each of the user's ratios, in postfix order.
        columns:
          - {name: ratio, data_type: varchar}
          - {name: position, data_type: integer}
          - {name: operation, data_type: varchar}
          - {name: operand, data_type: varchar}
          - {name: quarters_back, data_type: integer}
          - {name: number, data_type: double}
