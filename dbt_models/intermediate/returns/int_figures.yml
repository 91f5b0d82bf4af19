models:
  - name: int_figures
    description: >
      One row for each filer, quarter, line and item of a return. A figure that was not
      filed has no row, a dash has is_nil, and a statement of nothing but zeros has is_empty.
