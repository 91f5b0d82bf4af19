"""Pieces of the messages that users read."""

from collections.abc import Sequence


def some(names: Sequence[str], most: int = 6, width: int = 40) -> str:
    """A list short enough to read."""
    shown = ", ".join(name if len(name) <= width else f"{name[: width - 3]}..." for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
