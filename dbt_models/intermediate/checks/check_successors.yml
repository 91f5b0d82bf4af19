models:
  - name: check_successors
    description: >
      Insurers that stopped filing as another began or grew, and so may have been renamed or merged.
