models:
  - name: int_published_ratios
    description: >
      The clustering paper's seven ratios, before caps. Empty under the supervisory method.

unit_tests:
  - name: the_papers_ratios_by_hand
    description: Expenses are premium less incurred claims less the result, and negative paid claims count as zero.
    model: int_published_ratios
    given:
      - input: ref('int_figures')
        format: csv
        rows: |
          filer,quarter,line,is_flow,item,filed_value
          A,3,medical,true,gross_written_premium,200
          A,3,medical,true,net_claims_paid,-5
          A,3,medical,true,net_claims_incurred,130
          A,3,medical,true,underwriting_profit,20
      - input: ref('stg_register')
        rows: []
      - input: source('inputs', 'run')
        rows:
          - {method: published, line: medical}
    expect:
      rows:
        - {ratio: market_share, raw_value: 100}  # 200 / 200
        - {ratio: claims_paid_ratio, raw_value: 0}  # 0 / 200
        - {ratio: loss_ratio, raw_value: 65}  # 130 / 200
        - {ratio: underwriting_profit_ratio, raw_value: 10}  # 20 / 200
        - {ratio: expense_ratio, raw_value: 25}  # (200 - 130 - 20) / 200
        - {ratio: combined_ratio, raw_value: 90}  # (130 + 50) / 200
        - {ratio: claims_payout_ratio, raw_value: 0}  # 0 / 130
