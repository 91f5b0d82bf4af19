"""A simulated market with known answers, for the demo, the tests and the benchmarks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from solvigil.config.quarters import label
from solvigil.home import files
from solvigil.returns.items import IS_FLOW
from solvigil.simulation.accounts import MODELS, TRUTHS, Fates, keep_accounts
from solvigil.simulation.errors import plant_errors
from solvigil.simulation.habits import HABITS, as_filed, year_end_month
from solvigil.simulation.triangles import claims_triangles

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
    insurers: pd.DataFrame  # the truth: each insurer's business model, fate and habit of filing
    events: pd.DataFrame
    errors: pd.DataFrame
    triangles: pd.DataFrame | None = None

    def write(self, folder: Path) -> dict[str, Path]:
        tables = {"returns": self.returns, "register": self.register, "events": self.events}
        if self.triangles is not None:
            tables["triangles"] = self.triangles
        paths = {name: folder / f"simulated-{name}.csv" for name in tables}
        for name, table in tables.items():
            files.write_bytes(paths[name], table.to_csv(index=False).encode())
        return paths


def _fates(count: int, quarters: int, models: int, eventful: bool, random: np.random.Generator) -> Fates:
    shares = {"slow failure": 0.15, "sudden failure": 0.05, "enters": 0.1, "exits": 0.05} if eventful else {}
    fates = [fate for fate, share in shares.items() for _ in range(round(share * count))]
    fate = random.permutation(fates + ["sound"] * (count - len(fates)))
    # Some declines start late enough to be still under way in the last quarter.
    turn = random.integers(quarters // 4, max(quarters - 3, quarters // 4 + 1), count)
    return Fates(random.permutation(np.arange(count) % models), fate, turn)


def _with_hider(fates: Fates, quarters: int) -> Fates:
    """The sound insurer with the thinnest capital keeps part of its last three years' claims out of its books."""
    solvency = np.where(fates.fate == "sound", MODELS["solvency"].to_numpy()[fates.model], np.inf)
    is_hider = np.arange(len(solvency)) == solvency.argmin()
    turn = np.where(is_hider, max(quarters - 12, 0), fates.turn)
    return Fates(fates.model, np.where(is_hider, "hides losses", fates.fate), turn)


def _habits(returns: pd.DataFrame, sound: list[str]) -> dict[str, str]:
    """About one insurer in forty has each habit. They are the smallest of the sound."""
    sizes = returns.groupby("insurer")["gross_written_premium"].mean()
    return dict(zip(sizes[sound].sort_values().index, HABITS * ((len(sizes) + 20) // 40), strict=False))


def _year_to_date(returns: pd.DataFrame, year_ends: dict[str, int]) -> pd.DataFrame:
    flows = [item for item in returns if IS_FLOW.get(str(item))]
    year = (returns["quarter"] - returns["insurer"].map(year_ends) // 3) // 4
    return returns.assign(**returns.groupby(["insurer", year])[flows].cumsum()).round()


def simulate(
    insurers: int = 40,
    quarters: int = 32,
    seed: int = 0,
    models: int = 4,
    eventful: bool = True,
    errors: float = 0.015,
    with_triangles: bool = False,
) -> SimulatedMarket:
    """`errors` is the share of returns misfiled.

    Without `eventful` everybody files every quarter, and nobody enters, exits, fails or is renamed.
    `with_triangles` adds claims triangles, and one insurer that hides losses in them.
    """
    random, stems = np.random.default_rng(seed), _NAMES.split()
    names = np.array(
        [f"Simulated {stems[n % len(stems)]} {n // len(stems) or ''}".strip() for n in range(insurers)], dtype=object
    )
    fates, first = _fates(insurers, quarters, models, eventful, random), LAST_QUARTER - quarters + 1
    if with_triangles:
        fates = _with_hider(fates, quarters)
    returns, failed = keep_accounts(fates, quarters, first, random)
    returns = returns.sort_values(["insurer", "quarter"], ignore_index=True)
    returns["insurer"] = names[returns["insurer"]]
    books, returns = returns, returns.drop(columns=TRUTHS)

    sound = list(names[fates.fate == "sound"]) if eventful else []
    renamed, habits = sound[:1], _habits(returns, sound[1:])
    year_ends = {name: year_end_month(habits.get(name, "")) for name in names}
    returns, planted = plant_errors(_year_to_date(returns, year_ends), errors, [*renamed, *habits], random)
    returns = as_filed(returns, habits)

    triangles = None
    if with_triangles:
        lines = dict(zip(names, MODELS.index[fates.model], strict=True))
        filed = books[books["quarter"] <= books["insurer"].map(returns.groupby("insurer")["quarter"].max())]
        triangles = claims_triangles(filed, lines, year_ends, random)

    # A failed insurer keeps its licence for a while after its last return.
    delays = dict.fromkeys(names[fates.fate == "exits"], 1) | dict.fromkeys(names[failed >= 0], 2)
    last_returns = returns.groupby("insurer")["quarter"].max()
    exits = {name: label(last_returns[name] + delay) for name, delay in delays.items()}
    register = [{"insurer": name, "exited": exits.get(name, ""), "year_end": year_ends[name]} for name in names]
    for name in renamed:
        old_name, when = f"{name} Mutual", first + quarters // 2 + 1
        returns.loc[(returns["insurer"] == name) & (returns["quarter"] < when), "insurer"] = old_name
        if triangles is not None:
            triangles.loc[(triangles["insurer"] == name) & (triangles["period"] < label(when)), "insurer"] = old_name
        register.append({"insurer": old_name, "continues_as": name, "from": label(when), "year_end": 12})

    returns.insert(1, "period", returns.pop("quarter").map(label))
    events = [
        (names[n], label(first + step), f"simulated {fates.fate[n]}") for n, step in enumerate(failed) if step >= 0
    ]
    truth = {"insurer": names, "model": MODELS.index[fates.model], "fate": fates.fate}
    return SimulatedMarket(
        returns.astype(dict.fromkeys(returns.columns[2:], "Int64")),
        pd.DataFrame(register, columns=["insurer", "continues_as", "from", "exited", "year_end"]).assign(
            kind="insurer"
        ),
        pd.DataFrame(truth | {"habit": [habits.get(name, "quarterly") for name in names]}),
        pd.DataFrame(events, columns=["insurer", "date", "event"]),
        planted,
        triangles,
    )
