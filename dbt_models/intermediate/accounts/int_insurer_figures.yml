models:
  - name: int_insurer_figures
    description: >
      Trusted figures with renamed and merged insurers as one history.
