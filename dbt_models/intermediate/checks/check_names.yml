models:
  - name: check_names
    description: >
      Unregistered names that resemble a known one and never share a period with it.
