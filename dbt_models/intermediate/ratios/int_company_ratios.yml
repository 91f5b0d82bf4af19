models:
  - name: int_company_ratios
    description: >
      The solvency paper's 22 ratios and five more for the score and the absolute tests, on each basis, before caps.

unit_tests:
  - name: a_ratio_over_negative_equity_is_undefined
    description: Otherwise a loss over negative equity would read as a fine return.
    model: int_company_ratios
    given:
      - input: ref('int_statements')
        format: csv
        rows: |
          insurer,quarter,line,basis,net_profit,equity
          Sound,3,total,trailing twelve months,10,200
          Insolvent,3,total,trailing twelve months,-10,-50
    expect:
      rows:
        - {insurer: Sound, ratio: return_on_equity, raw_value: 5}
