solvigil:
  target: sample
  outputs:
    # dbt by itself fills this warehouse with the simulated returns in sample/.
    sample: &warehouse
      type: duckdb
      path: warehouse.duckdb
      threads: 1
      config_options:
        autoinstall_known_extensions: false
        autoload_known_extensions: false
    # Solvigil starts dbt in a folder whose warehouse already holds a home's returns.
    home: *warehouse
