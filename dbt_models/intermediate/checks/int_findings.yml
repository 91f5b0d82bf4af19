models:
  - name: int_findings
    description: >
      Every check's findings, with severity, and whether each still quarantines after the analyst's decisions.
