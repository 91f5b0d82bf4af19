name: solvigil
profile: solvigil
model-paths: [staging, intermediate, marts]
flags:
  send_anonymous_usage_stats: false
models:
  solvigil:
    +materialized: table
