"""The asset graph, its jobs and its automation."""

import solvigil  # noqa: F401  It switches off telemetry, which must happen before Dagster is imported.
