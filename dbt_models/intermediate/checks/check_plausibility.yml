models:
  - name: check_plausibility
    description: >
      Figures that make no sense within their own return, and items that the whole market left at zero.
