models:
  - name: filing_status
    description: >
      Each insurer's filing record as of the run's quarter.
    data_tests:
      - grain:
          name: filing_status_grain
          arguments: {columns: [insurer]}
      - holds:
          name: only_exits_are_marked_exited
          arguments: {condition: "exit is not null or filing_pattern != 'exited'"}
    config:
      contract: {enforced: true}
    columns:
      - {name: insurer, data_type: varchar}
      - {name: is_reinsurer, data_type: boolean}
      - {name: is_yearly, data_type: boolean}
      - {name: last_return, data_type: integer}
      - {name: returns_overdue, data_type: integer}
      - {name: missed_returns, data_type: integer}
      - {name: faulty_returns, data_type: integer}
      - {name: impossible_returns, data_type: integer}
      - {name: is_quarantined, data_type: boolean}
      - {name: exit, data_type: varchar}
      - {name: filing_pattern, data_type: varchar}
      - {name: source, data_type: varchar}
