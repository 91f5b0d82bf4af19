models:
  - name: queries
    description: >
      What to ask each insurer, in plain words and with the source cell.
    data_tests:
      - holds:
          name: queries_have_message_and_source
          arguments: {condition: "message is not null and source is not null"}
    config:
      contract: {enforced: true}
    columns:
      - {name: insurer, data_type: varchar}
      - {name: period, data_type: varchar}
      - {name: line, data_type: varchar}
      - {name: item, data_type: varchar}
      - {name: rule, data_type: varchar}
      - {name: severity, data_type: varchar}
      - {name: message, data_type: varchar}
      - {name: source, data_type: varchar}
      - {name: quarantined, data_type: boolean}
      - {name: filed_value, data_type: double}
      - {name: decision, data_type: varchar}
      - {name: reason, data_type: varchar}
      - {name: current_name, data_type: varchar}
      - {name: suggested_insurer, data_type: varchar, description: The likely successor or the name that this one resembles.}
      - name: materiality
        data_type: double
        description: The amount at issue, in percent of the largest figure in the same return.
      - {name: is_for_insurer, data_type: boolean}
      - {name: is_missing_return, data_type: boolean}
      - {name: stands_until_answered, data_type: boolean}
