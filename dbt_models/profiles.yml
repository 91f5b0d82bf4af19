solvigil:
  target: run
  outputs:
    run:
      type: duckdb
      path: "{{ env_var('SOLVIGIL_WAREHOUSE') }}"
      threads: 1
      keep_open: true
      config_options:
        autoinstall_known_extensions: false
        autoload_known_extensions: false
