"""What people start: the command line, and the servers behind `ui`."""

import lazy_loader

import solvigil  # noqa: F401  It switches off telemetry, which must happen before Dagster is imported.

# The modules named in __init__.pyi load at first use, so a `run` with nothing to do never imports Dagster.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
