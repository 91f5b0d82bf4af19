models:
  - name: stress_summary
    description: >
      For each sector and scenario, the insurers under the minimum, their share of premium and the capital that they need.
      Where any outcome is unknown, these are the least that they can be.

unit_tests:
  - name: breaches_add_up_and_unknowns_stand_apart
    model: stress_summary
    given:
      - input: ref('stress')
        format: csv
        rows: |
          insurer,scenario,stressed_ratio,outcome,known_shortfall
          A,slump,90,falls short,10
          B,slump,50,already short,25
          C,slump,150,passes,0
          D,slump,,unknown,
          C,unreported,,unknown,
      - input: ref('latest_ratios')
        format: csv
        rows: |
          insurer,ratio,value
          A,market_share,20
          B,market_share,5
          C,market_share,60
          D,market_share,15
    expect:
      format: csv
      rows: |
        scenario,insurers,tested,breaches,new_breaches,unknown,premium_share,shortfall
        slump,4,3,2,1,1,25,35
        unreported,1,0,0,0,1,,
