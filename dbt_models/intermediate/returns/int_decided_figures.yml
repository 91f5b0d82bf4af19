models:
  - name: int_decided_figures
    description: Every figure and every cell of a triangle, with the analyst's decision applied.
