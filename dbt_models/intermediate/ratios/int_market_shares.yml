models:
  - name: int_market_shares
    description: >
      Each direct insurer's share of its sector's gross premium in each quarter.

unit_tests:
  - name: reinsurers_and_other_sectors_stay_out_of_market_shares
    model: int_market_shares
    given:
      - input: ref('int_underwriting')
        rows:
          - {insurer: Large, quarter: 3, gross_written_premium: 300, is_annualised: false}
          - {insurer: Small, quarter: 3, gross_written_premium: 100, is_annualised: false}
          - {insurer: Re, quarter: 3, gross_written_premium: 600, is_annualised: false}
          - {insurer: Life, quarter: 3, gross_written_premium: 900, is_annualised: false}
      - input: ref('int_lineage')
        rows:
          - {insurer: Large, is_reinsurer: false}
          - {insurer: Small, is_reinsurer: false}
          - {insurer: Re, is_reinsurer: true}
          - {insurer: Life, is_reinsurer: false}
      - input: ref('int_filings')
        rows:
          - {insurer: Large, quarter: 3, latest_return: 3, is_filed: true}
          - {insurer: Small, quarter: 3, latest_return: 3, is_filed: true}
          - {insurer: Re, quarter: 3, latest_return: 3, is_filed: true}
          - {insurer: Life, quarter: 3, latest_return: 3, is_filed: true, sector: life}
      - input: source('inputs', 'calendar')
        rows:
          - {quarter: 3}
    expect:
      rows:
        - {insurer: Large, market_share: 75}  # 300 / 400
        - {insurer: Small, market_share: 25}  # 100 / 400
        - {insurer: Life, market_share: 100}
