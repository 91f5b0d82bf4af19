models:
  - name: check_life
    description: >
      A life fund that does not roll forward, and life statements that contradict each other or the return before.
