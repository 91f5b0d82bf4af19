models:
  - name: int_underwriting
    description: >
      The underwriting account of the run's line, over net earned premium, or else net written, or else gross.
