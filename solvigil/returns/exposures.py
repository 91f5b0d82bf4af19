"""What a broker or a reinsurer has at stake with each insurer, and its limit."""

import math
from dataclasses import dataclass
from pathlib import Path

from solvigil.returns.readers.labels import is_total
from solvigil.returns.records import Record, read_records
from solvigil.returns.sectors import sector_key


@dataclass(frozen=True)
class Exposure:
    insurer: str
    sector: str  # empty where the file does not say which of a composite's businesses it is with
    exposure: float
    limit: float | None


def _exposure(record: Record) -> Exposure:
    exposure, limit = record.amount("exposure"), record.amount("limit")
    if not exposure >= 0:
        raise record.fault(f"exposure is '{record['exposure']}'. Write an amount of zero or more, in currency units.")
    if limit < 0:
        raise record.fault(f"limit is '{record['limit']}'. Write an amount of zero or more, or nothing for no limit.")
    sector = sector_key(record["sector"])
    return Exposure(record.required("insurer"), sector, abs(exposure), None if math.isnan(limit) else abs(limit))


def read_exposures(path: Path) -> list[Exposure]:
    if not path.exists():
        return []
    records = read_records(path, ["insurer", "exposure"], ["limit", "sector"], amount_columns=["exposure", "limit"])
    return [_exposure(record) for record in records if not is_total(record["insurer"])]
