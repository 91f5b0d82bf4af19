models:
  - name: int_trusted_figures
    description: >
      The run's line and the company total. A quarantined or excluded figure is null, except under the published
      method.
