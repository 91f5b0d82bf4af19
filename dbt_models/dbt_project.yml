name: solvigil
profile: solvigil
model-paths: [staging, intermediate, marts]
on-run-start: "{{ load_sample() }}"
flags:
  send_anonymous_usage_stats: false
models:
  solvigil:
    +materialized: table
