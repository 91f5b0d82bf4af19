models:
  - name: capital
    description: >
      The solvency ratio, and the rise in claims or fall in assets, in percent, that would leave just the minimum.
      Tax and any change in required capital are ignored.
    data_tests:
      - grain:
          name: capital_grain
          arguments: {columns: [insurer, quarter]}
      - holds:
          name: solvency_needs_a_requirement
          arguments: {condition: "solvency_ratio is null or required_capital > 0"}
    config:
      contract: {enforced: true}
    columns:
      - {name: insurer, data_type: varchar}
      - {name: quarter, data_type: integer}
      - {name: equity, data_type: double}
      - {name: available_capital, data_type: double}
      - {name: required_capital, data_type: double}
      - {name: solvency_ratio, data_type: double}
      - {name: is_proxy, data_type: boolean}
      - {name: surplus, data_type: double}
      - {name: claims_headroom, data_type: double}
      - {name: asset_headroom, data_type: double}
      - {name: twelve_month_profit, data_type: double}
      - {name: loss_exceeds_surplus, data_type: boolean, description: Another such year would end in a breach.}
      - {name: proxy_premium, data_type: varchar, description: The period whose premium the proxy took.}
      - {name: proxy_quarter, data_type: integer, description: The quarter in which that period ends.}
      - {name: is_annualised, data_type: boolean}

unit_tests:
  - name: the_proxy_stands_in_only_for_absent_capital
    model: capital
    given:
      - input: ref('int_statements')
        format: csv
        rows: |
          insurer,quarter,line,is_annualised,equity,total_assets,net_earned_premium,net_claims_incurred,available_capital,required_capital
          Small,3,total,false,900,3000,1000,600,,
          Large,3,total,false,900,2000,5000,4000,,
          Filed,3,total,false,900,1000,1000,500,800,400
          Life,3,total,false,4000,20000,,,,
      - input: ref('flows')
        rows: []
      - input: source('inputs', 'run')
        rows:
          - {minimum: 100}
      - input: source('inputs', 'businesses')
        format: csv
        rows: |
          insurer,proxy_floor,proxy_premium_share,proxy_liability_share
          Small,600,0.2,0
          Large,600,0.2,0
          Filed,600,0.2,0
          Life,400,0,0.0625
    expect:
      format: csv
      rows: |
        insurer,solvency_ratio,is_proxy,claims_headroom,asset_headroom
        Small,150,true,50,10
        Large,90,true,-2.5,-5
        Filed,200,false,80,40
        Life,400,true,,15
