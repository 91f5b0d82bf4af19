models:
  - name: tested_ratios
    description: >
      Every ratio beside its absolute test. A ratio over vanished equity has no value, and fails.
