models:
  - name: latest_ratios
    description: >
      The ratios of each insurer's latest return, with their absolute tests and source cells.
    data_tests:
      - grain:
          name: latest_ratios_grain
          arguments: {columns: [insurer, ratio]}
    config:
      contract: {enforced: true}
    columns:
      - {name: insurer, data_type: varchar}
      - {name: ratio, data_type: varchar}
      - {name: value, data_type: double}
      - {name: raw_value, data_type: double}
      - {name: basis, data_type: varchar}
      - {name: test_low, data_type: double}
      - {name: test_high, data_type: double}
      - {name: fails_test, data_type: boolean}
      - {name: source, data_type: varchar}
