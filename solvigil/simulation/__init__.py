"""A simulated market with known answers, for the demo, the tests and the benchmarks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from solvigil.config.quarters import label
from solvigil.home import files
from solvigil.returns.items import IS_FLOW
from solvigil.simulation.accounts import MODELS, Cast, keep_accounts
from solvigil.simulation.errors import plant_errors

LAST_QUARTER = 4 * 2025 + 3
_NAMES = (
    "Acacia Alder Aspen Baobab Beech Birch Cedar Cherry Cypress Ebony Elder Elm Fir Ginkgo Hawthorn Hazel Holly "
    "Juniper Larch Laurel Linden Magnolia Mahogany Maple Myrtle Oak Olive Palm Pine Plane Poplar Redwood Rowan "
    "Sequoia Spruce Sycamore Tamarind Teak Walnut Willow"
)


@dataclass(frozen=True)
class SimulatedMarket:
    returns: pd.DataFrame  # wide, with flows year to date
    register: pd.DataFrame
    insurers: pd.DataFrame  # the truth: each insurer's business model and fate
    events: pd.DataFrame
    errors: pd.DataFrame

    def write(self, folder: Path) -> dict[str, Path]:
        tables = {"returns": self.returns, "register": self.register, "events": self.events}
        paths = {name: folder / f"simulated-{name}.csv" for name in tables}
        for name, table in tables.items():
            files.write_bytes(paths[name], table.to_csv(index=False).encode())
        return paths


def _cast(count: int, quarters: int, models: int, eventful: bool, random: np.random.Generator) -> Cast:
    shares = {"slow failure": 0.15, "sudden failure": 0.05, "enters": 0.1, "exits": 0.05} if eventful else {}
    fates = [fate for fate, share in shares.items() for _ in range(round(share * count))]
    fate = random.permutation(fates + ["sound"] * (count - len(fates)))
    # Some declines start late enough to be still under way in the last quarter.
    turn = random.integers(quarters // 4, max(quarters - 3, quarters // 4 + 1), count)
    return Cast(random.permutation(np.arange(count) % models), fate, turn)


def simulate(
    insurers: int = 40, quarters: int = 32, seed: int = 0, models: int = 4, eventful: bool = True, errors: float = 0.015
) -> SimulatedMarket:
    """`errors` is the share of returns misfiled. Without `eventful` nobody enters, exits, fails or is renamed."""
    random, stems = np.random.default_rng(seed), _NAMES.split()
    names = np.array(
        [f"Simulated {stems[n % len(stems)]} {n // len(stems) or ''}".strip() for n in range(insurers)], dtype=object
    )
    cast, first = _cast(insurers, quarters, models, eventful, random), LAST_QUARTER - quarters + 1
    returns, failed = keep_accounts(cast, quarters, first, random)
    flows = [item for item in returns if IS_FLOW.get(str(item))]
    returns[flows] = returns.groupby(["insurer", returns["quarter"] // 4])[flows].cumsum()
    returns = returns.round().sort_values(["insurer", "quarter"], ignore_index=True)
    returns["insurer"] = names[returns["insurer"]]

    renames = []
    if eventful:
        renamed, when = names[np.flatnonzero(cast.fate == "sound")[0]], first + quarters // 2 + 1
        renames = [(f"{renamed} Mutual", "insurer", renamed, label(when))]
    returns, planted = plant_errors(returns, errors, [rename[2] for rename in renames], random)
    for old, _, new, _ in renames:
        returns.loc[(returns["insurer"] == new) & (returns["quarter"] < when), "insurer"] = old
    register = [(name, "insurer", "", "") for name in names] + renames
    returns.insert(1, "period", returns.pop("quarter").map(label))
    return SimulatedMarket(
        returns.astype(dict.fromkeys(returns.columns[2:], "int64")),
        pd.DataFrame(register, columns=["insurer", "kind", "continues_as", "from"]),
        pd.DataFrame({"insurer": names, "model": MODELS.index[cast.model], "fate": cast.fate}),
        pd.DataFrame(
            [
                (names[n], label(first + step), f"simulated {cast.fate[n]}")
                for n, step in enumerate(failed)
                if step >= 0
            ],
            columns=["insurer", "date", "event"],
        ),
        planted,
    )
