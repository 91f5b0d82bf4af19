models:
  - name: int_underwriting
    description: >
      The underwriting account of the run's line, on the one premium base that the market reports.
