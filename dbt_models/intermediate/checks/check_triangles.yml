models:
  - name: check_triangles
    description: Gaps in a triangle, cumulative paid claims that fall, and reserves that disagree with the balance sheet.
