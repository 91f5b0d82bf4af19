models:
  - name: triangles
    description: >
      Cumulative net claims for each insurer, line and accident year, at each of the insurer's year ends.
      `incurred` includes `ibnr`, and `development` is its change over a year, adverse when positive.
