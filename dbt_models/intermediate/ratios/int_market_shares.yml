models:
  - name: int_market_shares
    description: >
      Each direct insurer's share of gross premium in each quarter.
