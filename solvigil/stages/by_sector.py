"""Running a stage once for each sector."""

from collections.abc import Callable, Iterable

import pandas as pd

from ml import NotEnoughData
from solvigil.returns.sectors import GENERAL
from solvigil.stages.outcome import Outcome


def rows_of(sector: str, standing: pd.DataFrame, *tables: pd.DataFrame) -> list[pd.DataFrame]:
    """One sector's rows of the standing, and of each other table."""
    own = standing[standing["sector"] == sector]
    return [own, *(table[table["insurer"].isin(own["insurer"].unique())] for table in tables)]


def each_sector(stage: Callable[[str], Outcome], sectors: Iterable[str], skipped: str = "") -> Outcome:
    """The work is each sector's outcome, the tables hold them all, and the notes are the first's.

    A sector with too little data gets a remark that starts with `skipped`. If all have, the stage is skipped.
    """
    outcomes, reasons = {}, {}
    for sector in sorted(sectors, key=lambda sector: (sector != GENERAL, sector)):
        try:
            outcomes[sector] = stage(sector)
        except NotEnoughData as reason:
            reasons[sector] = str(reason)
    if not outcomes:
        raise NotEnoughData(next(iter(reasons.values()), "no insurer writes this line"))
    first = next(iter(outcomes.values()))
    whole = Outcome(outcomes, notes=first.notes)
    for name in first.tables:
        parts = [outcome.tables[name].assign(sector=sector) for sector, outcome in outcomes.items()]
        whole.tables[name] = pd.concat(parts, ignore_index=True)
    for sector, outcome in outcomes.items():
        suffix = "" if outcome is first else f" ({sector})"
        whole.pictures |= {name + suffix: picture for name, picture in outcome.pictures.items()}
        whole.remarks += outcome.remarks
    whole.remarks += [f"{skipped} for {sector} business: {reason}." for sector, reason in reasons.items()]
    return whole
