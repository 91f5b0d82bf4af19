models:
  - name: latest_ratios
    description: >
      Each insurer's latest usable value of each ratio, with its quarter, its absolute test and its source cells.
    data_tests:
      - grain:
          name: latest_ratios_grain
          arguments: {columns: [insurer, ratio]}
    config:
      contract: {enforced: true}
    columns:
      - {name: insurer, data_type: varchar}
      - {name: ratio, data_type: varchar}
      - {name: quarter, data_type: integer}
      - {name: value, data_type: double}
      - {name: raw_value, data_type: double}
      - {name: basis, data_type: varchar}
      - {name: premium_base, data_type: varchar}
      - {name: is_annualised, data_type: boolean}
      - {name: test_low, data_type: double}
      - {name: test_high, data_type: double}
      - {name: fails_test, data_type: boolean}
      - {name: most_fail_test, data_type: boolean}
      - {name: source, data_type: varchar}
      - {name: source_quarters, data_type: "integer[]"}
