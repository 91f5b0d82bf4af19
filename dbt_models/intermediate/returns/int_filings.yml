models:
  - name: int_filings
    description: >
      One row for each insurer and quarter since its first return, saying whether a return was filed or missed.
