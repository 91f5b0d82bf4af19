models:
  - name: market
    description: >
      Size, result, concentration and solvency of each sector in each quarter. An insurer whose next return is awaited
      or not yet due counts at its latest.
    data_tests:
      - grain:
          name: market_grain
          arguments: {columns: [quarter, sector]}
      - holds:
          name: shares_are_within_the_whole
          arguments: {condition: "top_five_share between 0 and 100.001"}
    config:
      contract: {enforced: true}
    columns:
      - {name: quarter, data_type: integer}
      - {name: filers, data_type: integer}
      - {name: gross_premium, data_type: double}
      - {name: is_annualised, data_type: boolean}
      - {name: loss_ratio, data_type: double}
      - {name: combined_ratio, data_type: double}
      - {name: herfindahl_index, data_type: double}
      - {name: top_five_share, data_type: double}
      - {name: solvency_lower_quartile, data_type: double}
      - {name: solvency_median, data_type: double}
      - {name: solvency_upper_quartile, data_type: double}
      - {name: twelve_month_premium, data_type: double, description: Gross premium with nothing annualised in it.}
      - {name: is_provisional, data_type: boolean, description: Under half of those due have filed.}
      - {name: sector, data_type: varchar}
