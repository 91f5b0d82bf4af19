models:
  - name: reserve_development
    description: >
      For each insurer and quarter, booked net claims reserves, their development over one and two years, and IRIS 11
      to 13 in percent. They come from the triangles at their valuations, and otherwise from the net claims provision
      and the prior-year development in the return.

unit_tests:
  - name: reserve_ratios_worked_by_hand
    model: reserve_development
    given:
      - input: ref('triangles')
        format: csv
        rows: |
          insurer,quarter,line,accident_year,age,paid,incurred,earned_premium
          A,3,motor,0,1,100,500,1000
          A,7,motor,0,2,300,550,1000
          A,7,motor,1,1,150,400,1000
          A,11,motor,0,3,500,600,1000
          A,11,motor,1,2,300,450,1000
          A,11,motor,2,1,200,550,1250
      - input: ref('int_statements')
        format: csv
        rows: |
          insurer,quarter,line,is_annualised,equity,net_claims_provision,prior_year_development,net_earned_premium
          A,3,total,false,250,,,
          A,7,total,false,400,,,
          A,11,total,false,350,,,
          B,7,total,false,200,400,,800
          B,11,total,false,100,450,60,1000
      - {input: ref('int_figures'), rows: []}
      - {input: ref('int_lineage'), rows: []}
    expect:
      # For A in quarter 11: (50 + 50) / 500, then 100 / 400, then (600 - 500) / 250,
      # then (1250 x the mean of 600 / 1000 and 500 / 1000 - 600) / 350.
      format: csv
      rows: |
        insurer,quarter,booked,reserves_to_premium,development_to_reserves,one_year_development_to_equity,two_year_development_to_equity,reserve_deficiency_to_equity
        A,3,400,40,,,,
        A,7,500,50,12.5,20,,
        A,11,600,48,20,25,40,25
        B,7,400,50,,,,
        B,11,450,45,15,30,,
