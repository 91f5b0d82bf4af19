models:
  - name: int_lineage
    description: >
      One row for each filer, with the insurer that it has become.
    data_tests:
      - grain:
          name: int_lineage_grain
          arguments: {columns: [filer]}
