models:
  - name: stg_figures
    description: >
      Each standing figure up to the run's quarter. Later periods end here.
