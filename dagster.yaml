# Read by `dagster dev` in a checkout. `solvigil ui` uses the copy in the home.
telemetry:
  enabled: false
nux:
  enabled: false
