"""What users and the project declare: settings, regimes, the definitions of ratios, and quarters."""
