"""The dbt project, built in a DuckDB file that belongs to one run."""
