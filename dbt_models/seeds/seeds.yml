seeds:
  - name: items
    description: Every item of a return. A core item is one that no trading insurer leaves at zero or unchanged.
  - name: rules
    description: Every data check, with its severity and whether it takes the figure out of supervisory results.
  - name: ratio_definitions
    description: >
      Every ratio, in percent. `better` is 1 where higher is healthier. `floor` and `cap` bound the supervisory
      value, and `published_cap` the paper's. R1 to R7 are the clustering paper's ratios, X1 to X22 the solvency paper's.
    config:
      column_types:
        floor: double
        cap: double
        published_cap: double
        usual_low: double
        usual_high: double
