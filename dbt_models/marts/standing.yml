models:
  - name: standing
    description: >
      What stands for each insurer in each quarter with returns: its filing record, its capital and any breach.
    data_tests:
      - grain:
          name: standing_grain
          arguments: {columns: [insurer, quarter]}
