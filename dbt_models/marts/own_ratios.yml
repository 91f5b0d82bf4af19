models:
  - name: own_ratios
    description: >
      The user's ratios, in percent. One has no row where a figure is missing or a divisor is not above zero.

unit_tests:
  - name: a_formula_is_worked_step_by_step
    description: >
      `gain` is (cash - last_year(cash)) / equity, so (90 - 60) / 200. `capped` is min(loss_ratio, cash / equity), so
      the less of 70% and 90 / 200, and of 70% and 60 / 50. Insolvent has neither, nor has Blank, which gives no cash.
    model: own_ratios
    given:
      - input: source('inputs', 'run')
        rows:
          - {line: total}
      - input: source('inputs', 'formula_steps')
        format: csv
        rows: |
          ratio,position,operation,operand,quarters_back
          gain,0,figure,cash,0
          gain,1,figure,cash,4
          gain,2,subtract,,0
          gain,3,figure,equity,0
          gain,4,divide,,0
          capped,0,figure,loss_ratio,0
          capped,1,figure,cash,0
          capped,2,figure,equity,0
          capped,3,divide,,0
          capped,4,min,,0
      - input: ref('items')
        rows:
          - {item: cash, is_flow: false}
          - {item: equity, is_flow: false}
      - input: ref('int_statements')
        format: csv
        rows: |
          insurer,quarter,line,is_annualised,cash,equity
          Sound,3,total,false,60,50
          Sound,7,total,false,90,200
          Insolvent,7,total,false,90,-10
          Blank,7,total,false,,200
      - input: ref('shipped_ratios')
        format: csv
        rows: |
          insurer,quarter,line,ratio,raw_value,is_annualised
          Sound,3,total,loss_ratio,70,true
          Sound,7,total,loss_ratio,70,false
          Insolvent,7,total,loss_ratio,70,false
          Blank,7,total,loss_ratio,70,false
    expect:
      format: csv
      rows: |
        insurer,quarter,ratio,raw_value,is_annualised
        Sound,7,gain,15,false
        Sound,7,capped,45,false
        Sound,3,capped,70,true
