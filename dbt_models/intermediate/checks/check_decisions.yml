models:
  - name: check_decisions
    description: >
      The analyst's decisions beside the figures as filed, and decisions that match nothing.
