models:
  - name: ratios
    description: >
      Every ratio in percent, capped and raw, for every period up to the run's quarter. An undefined ratio has no
      row.
    data_tests:
      - grain:
          name: ratios_grain
          arguments: {columns: [insurer, quarter, ratio]}
      - holds:
          name: ratios_are_finite
          arguments: {condition: "isfinite(value) and isfinite(raw_value)"}
    config:
      contract: {enforced: true}
    columns:
      - {name: insurer, data_type: varchar}
      - {name: quarter, data_type: integer}
      - {name: period, data_type: varchar}
      - {name: line, data_type: varchar}
      - {name: ratio, data_type: varchar}
      - {name: value, data_type: double}
      - {name: raw_value, data_type: double}
      - {name: basis, data_type: varchar}
      - {name: premium_base, data_type: varchar}
      - {name: is_annualised, data_type: boolean}
