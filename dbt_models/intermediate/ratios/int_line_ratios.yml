models:
  - name: int_line_ratios
    description: >
      Supervisory ratios of the run's line, on each basis, before caps.

unit_tests:
  - name: each_underwriting_ratio_by_hand
    model: int_line_ratios
    given:
      - input: ref('int_underwriting')
        format: csv
        rows: |
          insurer,quarter,basis,premium,gross_written_premium,net_written_premium,net_claims_paid,net_claims_incurred,expenses,underwriting_profit,investment_income
          A,3,trailing twelve months,700,1000,720,,420,210,,25
          A,7,trailing twelve months,800,1200,900,450,500,240,60,40
      - input: ref('int_market_shares')
        rows: []
      - input: source('inputs', 'run')
        rows: []
    expect:
      rows:
        - {quarter: 3, ratio: loss_ratio, raw_value: 60}  # 420 / 700
        - {quarter: 3, ratio: expense_ratio, raw_value: 30}  # 210 / 700
        - {quarter: 3, ratio: combined_ratio, raw_value: 90}  # (420 + 210) / 700
        - {quarter: 3, ratio: retention_ratio, raw_value: 72}  # 720 / 1000
        - {quarter: 7, ratio: claims_paid_ratio, raw_value: 56.25}  # 450 / 800
        - {quarter: 7, ratio: loss_ratio, raw_value: 62.5}  # 500 / 800
        - {quarter: 7, ratio: underwriting_profit_ratio, raw_value: 7.5}  # 60 / 800
        - {quarter: 7, ratio: expense_ratio, raw_value: 30}  # 240 / 800
        - {quarter: 7, ratio: combined_ratio, raw_value: 92.5}  # (500 + 240) / 800
        - {quarter: 7, ratio: claims_payout_ratio, raw_value: 90}  # 450 / 500
        - {quarter: 7, ratio: retention_ratio, raw_value: 75}  # 900 / 1200
        - {quarter: 7, ratio: premium_growth, raw_value: 20}  # 1200 / 1000 - 1
        - {quarter: 7, ratio: change_in_net_premium, raw_value: 25}  # 900 / 720 - 1
        - {quarter: 7, ratio: two_year_operating_ratio, raw_value: 87}  # (700 + 605) / (800 + 700)
  - name: each_life_ratio_by_hand
    model: int_line_ratios
    given:
      - input: ref('int_underwriting')
        rows:
          - {insurer: A, quarter: 3, premium: 800, benefits: 600, surrenders: 120, expenses: 240}
      - input: ref('int_market_shares')
        rows: []
      - input: source('inputs', 'run')
        rows: []
    expect:
      rows:
        - {ratio: benefit_ratio, raw_value: 75}  # 600 / 800
        - {ratio: surrender_ratio, raw_value: 15}  # 120 / 800
        - {ratio: expense_ratio, raw_value: 30}  # 240 / 800
        - {ratio: net_cash_flow_ratio, raw_value: -5}  # (800 - 600 - 240) / 800
