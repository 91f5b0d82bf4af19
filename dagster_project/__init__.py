"""Entry points: Dagster's definitions, the command line and the UI."""

import solvigil  # noqa: F401  It switches off telemetry, which must happen before Dagster is imported.
