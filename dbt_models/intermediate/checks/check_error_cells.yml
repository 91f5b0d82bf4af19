models:
  - name: check_error_cells
    description: >
      Cells that should hold a figure, and hold a spreadsheet's error or a formula with no saved value.
