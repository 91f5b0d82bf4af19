"""What the warning learns from. Most inputs are an amount by which reserves look short, as a share of them."""

import numpy as np
import pandas as pd

STRENGTHENING = 0.1  # development above this share of reserves
TRIANGLE = ["insurer", "line"]
PEERS = ["line", "year", "age"]
LARGE = 0.75  # no insurer weighs more in the market than one at this quantile of size


def _over(part: pd.Series, whole: pd.Series) -> pd.Series:
    return part / whole.where(whole > 0)


class _Cells:
    """The cells of all triangles, and the ways to compare one with its neighbours and its market."""

    def __init__(self, cells: pd.DataFrame) -> None:
        self.table = cells.reset_index(drop=True).assign(
            year=lambda table: table["quarter"] // 4,
            reserve=lambda table: table["incurred"] - table["paid"],
            reported=lambda table: table["incurred"] - table["ibnr"].fillna(0),
        )
        size = self.total(self["reserve"], [*TRIANGLE, "year"])
        large = size.where(size > 0).groupby([self["line"], self["year"]]).transform("quantile", LARGE)
        self.weight = _over(large, size).clip(upper=1).fillna(1)

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    def total(self, values: pd.Series, keys: list[str]) -> pd.Series:
        return values.groupby([self[key] for key in keys]).transform("sum")

    def beside(self, values: pd.Series, years: int, ages: int) -> pd.Series:
        """The value in the same triangle, so many years later and so many ages older."""
        places = self.table[[*TRIANGLE, "year", "age"]]
        others = places.assign(year=self["year"] - years, age=self["age"] - ages, value=values)
        return places.merge(others, how="left")["value"]

    def last_year(self, column: str) -> pd.Series:
        return self.beside(self[column], -1, -1)

    def market(self, part: pd.Series, whole: pd.Series, keys: list[str] = PEERS) -> pd.Series:
        weight = self.weight.where(part.notna() & whole.notna())
        return _over(self.total(part * weight, keys), self.total(whole * weight, keys))

    def next_step(self, column: str) -> pd.Series:
        """The chain ladder's growth from each cell's age to the next, by its own triangle up to that year."""
        before = self.last_year(column)
        steps = self.table[[*TRIANGLE, "year"]].assign(age=self["age"] - 1, before=before, after=self[column]).dropna()
        sums = steps.groupby([*TRIANGLE, "age", "year"]).sum().groupby([*TRIANGLE, "age"]).cumsum()
        growth = (_over(sums["after"], sums["before"]) - 1).rename("growth").reset_index().sort_values("year")
        places = self.table[[*TRIANGLE, "age", "year"]].sort_values("year")
        found = pd.merge_asof(places, growth, on="year", by=[*TRIANGLE, "age"])
        return found["growth"].set_axis(places.index).sort_index()

    def ultimate(self, column: str) -> pd.Series:
        factor = (1 + self.next_step(column)).fillna(1).clip(0.2, 20)
        oldest_first = self.table.assign(factor=factor).sort_values("age", ascending=False)
        return self[column] * oldest_first.groupby([*TRIANGLE, "year"])["factor"].cumprod()


def _shortfalls(cells: _Cells) -> pd.DataFrame:
    """Amounts by cell. Reported claims are paid plus case reserves: incurred without IBNR."""
    paid, incurred, reported, reserve = cells["paid"], cells["incurred"], cells["reported"], cells["reserve"]
    premium, development, ibnr = cells["earned_premium"], cells["development"], cells["ibnr"]
    valuation = [*TRIANGLE, "year"]
    youngest = cells["age"].groupby([cells["insurer"]]).transform("min")
    is_new = cells["age"] == youngest
    is_oldest = cells["age"] == cells.table.groupby(valuation)["age"].transform("max")
    is_recent = (cells["age"] - youngest).between(1, 3)

    emerged, paid_out = reported - cells.last_year("reported"), paid - cells.last_year("paid")
    held, held_ibnr = cells.last_year("reserve"), cells.last_year("ibnr")
    emergence_rate = cells.market(emerged, held_ibnr)
    unexpected = emerged - (held_ibnr * emergence_rate).fillna(held * cells.market(emerged, held))
    tail = _over(cells.total(incurred.where(is_oldest), valuation), cells.total(paid.where(is_oldest), valuation))
    own_loss_ratio = _over(
        cells.total(incurred.where(is_recent), valuation), cells.total(premium.where(is_recent), valuation)
    )

    def like_the_year_before(base: pd.Series) -> pd.Series:
        """Had it been booked as the accident year before it now stands, from the same start."""
        return base * _over(cells.beside(incurred, 0, 1), cells.beside(base, -1, 0)).clip(0, 20) - incurred

    expected_release = ibnr.fillna(0) * cells.beside(emergence_rate, 0, 1).clip(0, 1).fillna(0.3)
    amounts = {
        "older_development": development.where(cells["age"] > youngest + 1),
        "gross_movement": development.abs(),
        # One large claim moves one accident year. A habit of under-reserving moves them all.
        "breadth_of_development": np.sign(development) * reserve.abs(),
        "breadth_of_unexpected": np.sign(unexpected) * reserve.abs(),
        "concentration": _over(reserve**2, cells.total(reserve, ["insurer", "quarter"])),
        "market_development": reserve * cells.market(development, held, ["line", "year"]),
        "reported_movement": emerged,
        "unexpected_reported": unexpected,
        "gross_unexpected": unexpected.abs(),
        "unexpected_paid": paid_out - held * cells.market(paid_out, held),
        "paid_chain_ladder": cells.ultimate("paid") * tail.clip(1, 5).fillna(1) - incurred,
        "reported_chain_ladder": cells.ultimate("reported") - incurred,
        "next_incurred_step": cells.next_step("incurred") * incurred,
        "next_reported_step": cells.next_step("reported").clip(-1, 5) * reported - expected_release,
        "latest_reported_link": like_the_year_before(reported),
        "latest_premium_link": like_the_year_before(premium),
        "under_market_loss_ratio": (premium * cells.market(incurred, premium) - incurred).where(is_new),
        "under_own_loss_ratio": (premium * own_loss_ratio.clip(0, 2) - incurred).where(is_new),
        "under_market_reserve": premium * cells.market(reserve, premium) - reserve,
        "under_market_ibnr": premium * cells.market(ibnr, premium) - ibnr,
        "ibnr_share": ibnr,
        "newest_share": reserve.where(is_new, 0),
        "length_of_tail": reserve * cells.market(reserve.where(is_new), incurred.where(is_new), ["line", "year"]),
        "premium": premium.where(is_new),
        "newest_incurred": incurred.where(is_new),
    }
    return pd.DataFrame(amounts).groupby([cells["insurer"], cells["quarter"]]).sum(min_count=1)


def training_rows(valuations: pd.DataFrame, cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A row for each valuation with reserves, with its inputs and what followed, and the names of the inputs."""
    known = valuations.sort_values(["insurer", "quarter"]).set_index(["insurer", "quarter"])
    insurer, quarter = (known.index.get_level_values(level) for level in known.index.names)
    booked = known["booked"].where(known["booked"] > 0)

    def in_years(values: pd.Series, years: int) -> pd.Series:
        return values.reindex(pd.MultiIndex.from_arrays([insurer, quarter + 4 * years])).set_axis(known.index)

    def so_far(values: pd.Series, half_life: float) -> pd.Series:
        return values.clip(-0.5, 0.5).groupby("insurer").ewm(halflife=half_life).mean().droplevel(0)

    last = known["development_to_reserves"] / 100
    inputs = pd.DataFrame(
        {
            "last_development": last,
            "development_before": in_years(last, -1),
            "usual_development": so_far(last, 4),
            "volatility": so_far(last.abs(), 4),
            "size": booked.groupby(quarter // 4).rank(pct=True),
        }
    )
    if len(cells):
        amounts = _shortfalls(_Cells(cells)).reindex(known.index)
        loss_ratio = _over(amounts.pop("newest_incurred"), amounts["premium"])
        inputs = inputs.join(amounts.div(booked, axis=0)).assign(
            usual_unexpected=lambda table: so_far(table["unexpected_reported"], 1),
            growth=_over(amounts["premium"], in_years(amounts["premium"], -1)),
            loss_ratio=loss_ratio,
            change_in_loss_ratio=loss_ratio - in_years(loss_ratio, -1),
        )
    actual = in_years(last, 1)
    strengthened = (actual > STRENGTHENING).astype(float).where(actual.notna())
    rows = inputs.replace([np.inf, -np.inf], np.nan).assign(booked=booked, actual=actual, strengthened=strengthened)
    rows = rows[booked.notna()].reset_index()
    return rows.assign(target=rows["quarter"] + 4), list(inputs)


def last_development(rows: pd.DataFrame) -> np.ndarray:
    """The supervisor's usual signal, bounded so that one freak year does not make it an easy rule to beat."""
    return rows["last_development"].fillna(0).clip(-0.5, 0.5).to_numpy()
