"""What the readers ask of the register."""

from typing import Protocol


class KnownInsurers(Protocol):
    def name(self, spelling: str) -> str | None:
        """The registered insurer with this spelling."""

    def year_end(self, spelling: str) -> int:
        """The month in which its year closes, or 0 if nobody has said."""
