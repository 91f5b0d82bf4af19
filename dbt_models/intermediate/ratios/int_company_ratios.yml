models:
  - name: int_company_ratios
    description: >
      The solvency paper's 22 ratios and those for the score, the tests and asset quality, on each basis, before caps.

unit_tests:
  - name: a_ratio_over_negative_equity_is_undefined
    description: Otherwise a loss over negative equity would read as a fine return.
    model: int_company_ratios
    given:
      - input: ref('int_statements')
        format: csv
        rows: |
          insurer,quarter,line,basis,net_profit,equity
          Sound,3,total,trailing twelve months,10,200
          Insolvent,3,total,trailing twelve months,-10,-50
    expect:
      rows:
        - {insurer: Sound, ratio: return_on_equity, raw_value: 5}
  - name: each_company_ratio_by_hand
    model: int_company_ratios
    given:
      - input: ref('int_statements')
        rows:
          - {insurer: A, quarter: 3, line: total, equity: 320, invested_assets: 1100}
          - insurer: A
            quarter: 7
            line: total
            total_assets: 2000
            total_liabilities: 1600
            equity: 400
            paid_capital: 250
            cash: 150
            liquid_assets: 1000
            invested_assets: 1300
            current_assets: 1200
            non_current_assets: 800
            current_liabilities: 600
            long_term_liabilities: 240
            tangible_assets: 120
            property: 100
            related_party_investments: 60
            intangible_assets: 8
            unquoted_shares: 28
            other_receivables: 44
            other_assets: 140
            premium_receivables: 180
            reinsurance_payables: 60
            total_payables: 320
            technical_provisions: 1250
            gross_claims_provision: 700
            net_claims_provision: 500
            reinsurers_share_of_provisions: 200
            gross_written_premium: 1000
            net_written_premium: 900
            gross_claims_paid: 550
            operating_expenses: 210
            underwriting_profit: 70
            investment_income: 48
            profit_before_tax: 110
            net_profit: 80
            opening_life_fund: 1000
            life_fund: 1120
    expect:
      rows:
        - {ratio: liquid_assets_to_assets, raw_value: 50}  # 1000 / 2000
        - {ratio: receivables_to_assets, raw_value: 9}  # 180 / 2000
        - {ratio: return_on_paid_capital, raw_value: 32}  # 80 / 250
        - {ratio: reinsurance_payables_to_equity, raw_value: 15}  # 60 / 400
        - {ratio: gross_premium_to_equity, raw_value: 250}  # 1000 / 400
        - {ratio: net_premium_to_equity, raw_value: 225}  # 900 / 400
        - {ratio: reinsurers_share_to_equity, raw_value: 50}  # 200 / 400
        - {ratio: cash_ratio, raw_value: 25}  # 150 / 600
        - {ratio: return_on_assets, raw_value: 4}  # 80 / 2000
        - {ratio: underwriting_margin, raw_value: 7}  # 70 / 1000
        - {ratio: equity_to_payables, raw_value: 125}  # 400 / 320
        - {ratio: change_in_equity, raw_value: 25}  # 400 / 320 - 1
        - {ratio: gross_provision_to_equity, raw_value: 175}  # 700 / 400
        - {ratio: net_provision_to_equity, raw_value: 125}  # 500 / 400
        - {ratio: gross_claims_paid_ratio, raw_value: 55}  # 550 / 1000
        - {ratio: operating_expense_ratio, raw_value: 21}  # 210 / 1000
        - {ratio: liabilities_to_assets, raw_value: 80}  # 1600 / 2000
        - {ratio: current_ratio, raw_value: 200}  # 1200 / 600
        - {ratio: tangible_assets_to_equity, raw_value: 30}  # 120 / 400
        - {ratio: non_current_assets_to_funding, raw_value: 125}  # 800 / (240 + 400)
        - {ratio: pre_tax_return_on_equity, raw_value: 27.5}  # 110 / 400
        - {ratio: return_on_equity, raw_value: 20}  # 80 / 400
        - {ratio: investment_yield, raw_value: 4}  # 48 / the mean of 1300 and 1100
        - {ratio: liabilities_to_liquid_assets, raw_value: 160}  # 1600 / 1000
        - {ratio: receivables_to_equity, raw_value: 45}  # 180 / 400
        - {ratio: illiquid_assets_to_equity, raw_value: 250}  # (2000 - 1000) / 400
        - {ratio: property_to_equity, raw_value: 25}  # 100 / 400
        - {ratio: related_parties_to_equity, raw_value: 15}  # 60 / 400
        - {ratio: intangibles_to_equity, raw_value: 2}  # 8 / 400
        - {ratio: unquoted_shares_to_equity, raw_value: 7}  # 28 / 400
        - {ratio: other_receivables_to_equity, raw_value: 11}  # 44 / 400
        - {ratio: other_assets_to_equity, raw_value: 35}  # 140 / 400
        - {ratio: equity_to_assets, raw_value: 20}  # 400 / 2000
        - {ratio: liquid_assets_to_provisions, raw_value: 80}  # 1000 / 1250
        - {ratio: capital_to_liabilities, raw_value: 25}  # 400 / 1600
        - {ratio: fund_growth, raw_value: 12}  # 1120 / 1000 - 1
