models:
  - name: panel
    description: >
      One row for each insurer and quarter, with a column for each ratio that the market reports. The models learn
      from it.
