models:
  - name: filing_status
    description: >
      Each insurer's filing record as of the run's quarter.
    data_tests:
      - grain:
          name: filing_status_grain
          arguments: {columns: [insurer]}
      - holds:
          name: the_silent_are_overdue_and_have_not_exited
          arguments: {condition: "not is_silent or returns_overdue > 0 and exit is distinct from 'register'"}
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
      - {name: quarters_apart, data_type: integer, description: "How often it files: 1, 2 or 4."}
      - {name: is_awaited, data_type: boolean, description: Its return for a provisional quarter is not yet in.}
      - {name: is_silent, data_type: boolean, description: It is a year past due and has not exited.}
