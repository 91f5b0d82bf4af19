seeds:
  - name: items
    description: Every item of a return.
    columns:
      - {name: is_flow, description: A flow covers a period. Any other item is a balance at the period's end.}
      - {name: is_core, description: No trading insurer leaves it at zero or unchanged.}
      - {name: kind, description: "`premium`, `claims`, `asset` or `fund`, for the checks that treat all of a kind alike."}
      - {name: volume_rank, description: The lowest that a return has measures its volume of business.}
      - {name: capital_effect, description: "1 where more of it adds to capital, -1 where it takes away, for scenarios."}
  - name: shipped_scenarios
    description: The stress scenarios of every run. A row moves one item by a percentage.
    columns:
      - {name: is_for_life, description: It applies to life business too.}
    config:
      column_types:
        change: double
  - name: rules
    description: Every data check, with its severity and whether it takes the figure out of supervisory results.
    columns:
      - {name: is_for_insurer, description: "It goes into letters, so its message says nothing of other insurers."}
      - {name: is_missing_return, description: A letter asks for it ahead of any figure.}
      - {name: stands_until_answered, description: It stays open however old its return is.}
  - name: ratio_definitions
    description: Every ratio, in percent.
    columns:
      - {name: formula, description: In words for the reader. Nothing is computed from it.}
      - {name: inputs, description: The items whose cells a reason cites.}
      - {name: better, description: "1 where higher is healthier, -1 where lower is, and 0 where neither."}
      - {name: floor, description: The lower bound of the supervisory value.}
      - {name: cap, description: The upper bound of the supervisory value.}
      - {name: published_cap, description: The clustering paper's upper bound.}
      - {name: uses_flows, description: It covers a period and not only its end.}
      - {name: is_over_premium, description: It goes over the insurer's premium base.}
      - {name: is_over_equity, description: It has no value and fails its test once equity is gone.}
      - {name: uses_expenses, description: It also rests on whichever items give the market's expenses.}
      - {name: uses_triangles, description: It rests on the claims triangles where an insurer has them.}
      - {name: looks_back, description: It also uses the figures of a year ago.}
      - {name: paper_role, description: "`clustering`, `solvency_input` or `solvency_target`, if a paper uses it."}
      - {name: is_for, description: "`life` or `non-life`, where it suits only that business."}
      - {name: peer_order, description: Its place among the ratios on which peer groups are formed.}
    config:
      column_types:
        floor: double
        cap: double
        published_cap: double
        usual_low: double
        usual_high: double
