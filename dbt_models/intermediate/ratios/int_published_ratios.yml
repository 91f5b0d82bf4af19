models:
  - name: int_published_ratios
    description: >
      The clustering paper's seven ratios, before caps. Empty under the supervisory method.
