models:
  - name: test_results
    description: >
      The result of each absolute test that stands in each quarter, and whether most of the market fails it.
