models:
  - name: check_movements
    description: >
      Running totals that fall, values that repeat, and spikes that revert.
