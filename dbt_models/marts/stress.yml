models:
  - name: stress
    description: >
      Each active insurer's solvency ratio under each scenario, before tax and with required capital held still.
    data_tests:
      - grain:
          name: stress_grain
          arguments: {columns: [insurer, scenario]}
    config:
      contract: {enforced: true}
    columns:
      - {name: insurer, data_type: varchar}
      - {name: sector, data_type: varchar}
      - {name: scenario, data_type: varchar}
      - {name: solvency_ratio, data_type: double}
      - {name: stressed_ratio, data_type: double, description: Empty where anything that it needs is unreported.}
      - {name: shortfall, data_type: double, description: The capital then needed to reach the minimum.}
      - {name: outcome, data_type: varchar, description: "`already short`, `falls short`, `passes` or `unknown`."}
      - {name: loss, data_type: double}
      - {name: breaking_multiple, data_type: double, description: Of the scenario that leaves just the minimum.}
      - {name: breaking_change, data_type: double, description: The same in percent if all its items move alike.}
      - {name: known_shortfall, data_type: double, description: The shortfall on the reported exposures alone.}
      - {name: shocks, data_type: varchar}
      - {name: unreported, data_type: varchar}
      - {name: figures_period, data_type: varchar, description: Of the oldest figure used.}

unit_tests:
  - name: a_shock_comes_out_of_capital
    description: >
      The minimum is 150% of 400. Exposed loses 30% of 1,000, which leaves 500, or 125%, and 100 to find. A fall of 20%
      would have taken just its surplus of 200. Light could lose all of its 100. In the pair, Exposed also loses 10% of
      500 in claims, and Silent on claims is short whatever they are.
    model: stress
    given:
      - input: source('inputs', 'run')
        rows:
          - {as_of: 7}
      - input: ref('shipped_scenarios')
        format: csv
        rows: |
          scenario,item,change,is_for_life
          slump,property,-30,true
          pair,property,-99,true
      - input: source('inputs', 'scenarios')
        format: csv
        rows: |
          scenario,item,change
          pair,property,-30
          pair,net_claims_incurred,10
      - input: ref('items')
        format: csv
        rows: |
          item,capital_effect
          property,1
          net_claims_incurred,-1
      - input: source('inputs', 'businesses')
        format: sql
        rows: |
          select
              unnest(['Exposed', 'Light', 'Silent on claims', 'Out of date', 'Short', 'Overtaken', 'Exited']) as insurer,
              'general' as sector,
              false as is_life
      - input: ref('standing')
        format: csv
        rows: |
          insurer,quarter,is_active,capital_quarter,breach_quarter,under_minimum,no_equity,shortfall
          Exposed,7,true,7,,false,false,0
          Light,7,true,7,,false,false,0
          Silent on claims,7,true,7,,false,false,0
          Out of date,7,true,7,,false,false,0
          Short,7,true,7,7,true,false,200
          Overtaken,7,true,6,7,false,true,70
          Exited,7,false,7,,false,false,0
      - input: ref('capital')
        format: csv
        rows: |
          insurer,quarter,available_capital,required_capital,solvency_ratio,surplus
          Exposed,7,800,400,200,200
          Light,7,800,400,200,200
          Silent on claims,7,800,400,200,200
          Out of date,7,800,400,200,200
          Short,7,400,400,100,-200
          Overtaken,6,800,400,200,200
          Exited,7,800,400,200,200
      - input: ref('int_statements')
        format: csv
        rows: |
          insurer,quarter,line,is_annualised,property,net_claims_incurred
          Exposed,7,total,false,1000,500
          Exposed,7,total,true,1000,900
          Light,7,total,false,100,700
          Silent on claims,7,total,false,1000,
          Out of date,3,total,false,1000,500
          Short,7,total,false,100,100
          Overtaken,6,total,false,100,100
    expect:
      format: csv
      rows: |
        insurer,scenario,stressed_ratio,shortfall,outcome,breaking_change,known_shortfall,unreported
        Exposed,slump,125,100,falls short,-20,100,
        Exposed,pair,112.5,150,falls short,,150,
        Light,slump,192.5,0,passes,,0,
        Light,pair,175,0,passes,,0,
        Silent on claims,slump,125,100,falls short,-20,100,
        Silent on claims,pair,,,falls short,,100,net claims incurred
        Out of date,slump,,,unknown,,,property
        Out of date,pair,,,unknown,,,"net claims incurred, property"
        Short,slump,92.5,230,already short,,230,
        Short,pair,90,240,already short,,240,
        Overtaken,slump,,,already short,,70,solvency ratio
        Overtaken,pair,,,already short,,70,solvency ratio
