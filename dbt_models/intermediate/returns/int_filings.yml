models:
  - name: int_filings
    description: >
      One row for each insurer and quarter since its first return: filed, missed, awaited or not due, by its own calendar.
