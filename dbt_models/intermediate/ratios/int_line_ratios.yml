models:
  - name: int_line_ratios
    description: >
      Supervisory ratios of the run's line, on each basis, before caps.
