name: solvigil
profile: solvigil
model-paths: [staging, intermediate, marts]
flags:
  send_anonymous_usage_stats: false
models:
  solvigil:
    +materialized: table
    # Dagster draws each layer as a group.
    staging: {+meta: {dagster: {group: dbt_staging}}}
    intermediate:
      returns: {+meta: {dagster: {group: dbt_returns}}}
      checks: {+meta: {dagster: {group: dbt_checks}}}
      accounts: {+meta: {dagster: {group: dbt_accounts}}}
      ratios: {+meta: {dagster: {group: dbt_ratios}}}
    marts: {+meta: {dagster: {group: dbt_marts}}}
seeds:
  solvigil: {+meta: {dagster: {group: dbt_seeds}}}
