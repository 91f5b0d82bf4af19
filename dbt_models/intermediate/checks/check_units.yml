models:
  - name: check_units
    description: >
      Figures in the wrong unit, against nearby returns or across the whole market.
