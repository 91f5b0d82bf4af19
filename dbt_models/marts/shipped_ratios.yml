models:
  - name: shipped_ratios
    description: >
      Every ratio that Solvigil defines, before caps, over twelve months wherever they exist.
