models:
  - name: flows
    description: >
      Each flow as a single quarter, a year to date and trailing twelve months. Each is null where a return that it
      needs is missing.
    data_tests:
      - grain:
          name: flows_grain
          arguments: {columns: [insurer, quarter, line, item]}
    config:
      contract: {enforced: true}
    columns:
      - {name: insurer, data_type: varchar}
      - {name: quarter, data_type: integer}
      - {name: line, data_type: varchar}
      - {name: item, data_type: varchar}
      - {name: year_quarter, data_type: integer}
      - {name: single_quarter, data_type: double}
      - {name: year_to_date, data_type: double}
      - {name: twelve_months, data_type: double}

unit_tests:
  - name: twelve_months_bridge_a_gap
    description: With the first quarter missing, the second has no figure of its own but still has twelve months.
    model: flows
    given:
      - input: ref('int_insurer_figures')
        format: csv
        rows: |
          insurer,quarter,line,item,is_flow,basis,year_quarter,value
          A,1,total,net_profit,true,ytd,2,20
          A,3,total,net_profit,true,ytd,4,50
          A,5,total,net_profit,true,ytd,2,35
          A,6,total,net_profit,true,ytd,3,45
    expect:
      format: csv
      rows: |
        quarter,single_quarter,twelve_months
        1,,
        3,,50
        5,,65
        6,10,
  - name: single_quarters_add_up_only_when_none_is_missing
    model: flows
    given:
      - input: ref('int_insurer_figures')
        format: csv
        rows: |
          insurer,quarter,line,item,is_flow,basis,year_quarter,value
          A,1,total,net_profit,true,period,2,2
          A,2,total,net_profit,true,period,3,3
          A,3,total,net_profit,true,period,4,4
          A,4,total,net_profit,true,period,1,5
          A,5,total,net_profit,true,period,2,6
          A,7,total,net_profit,true,period,4,8
    expect:
      format: csv
      rows: |
        quarter,year_to_date,twelve_months
        1,,
        2,,
        3,,
        4,5,14
        5,11,18
        7,,
