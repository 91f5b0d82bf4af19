"""What each triangle says its reserves should be: chain ladder and Bornhuetter-Ferguson, on paid and on incurred."""

import numpy as np
import pandas as pd

import ml.reserves
from ml.reserves.inputs import TRIANGLE

MEASURES = ["paid", "incurred"]
METHODS = [f"{measure}_{method}" for method in ("chain_ladder", "bornhuetter_ferguson") for measure in MEASURES]
MIN_ACCIDENT_YEARS = 5
MIN_POSITIVE_SHARE = 0.8  # of a triangle's cells
MIN_MARKET = 3  # triangles with a pattern of their own
MAX_PAID_FACTOR = 20  # beyond it, too little is paid yet to multiply
MIN_ESTIMATED_SHARE = 0.5  # of an insurer's booked reserves

NO_PAID = "paid claims are missing for an accident year"
NO_PATTERN = "the triangle is too thin for a pattern of its own, and the market has none to lend"


def _has_own_pattern(cells: pd.DataFrame, measure: str) -> pd.Series:
    """For each triangle: enough accident years, few empty cells, and a link ratio for every step that is needed."""
    is_positive = cells[measure] > 0
    following = cells.assign(value=cells[measure], age=cells["age"] - 1)[[*TRIANGLE, "accident_year", "age", "value"]]
    links = cells[is_positive].merge(following[following["value"] > 0])
    triangles, positive = cells.groupby(TRIANGLE), cells[is_positive].groupby(TRIANGLE)
    checks = [
        positive["accident_year"].nunique() >= MIN_ACCIDENT_YEARS,
        positive.size().div(triangles.size()) >= MIN_POSITIVE_SHARE,
        links.groupby(TRIANGLE)["age"].nunique().sub(triangles["age"].max() - triangles["age"].min()) == 0,
        links.groupby(TRIANGLE).size() >= 2 * MIN_ACCIDENT_YEARS,
    ]
    return pd.concat(checks, axis=1).eq(True).all(axis=1)


def _patterns(cells: pd.DataFrame, measure: str) -> tuple[pd.DataFrame, pd.Series]:
    """Each factor from one age to the next and each standard error, for the triangles that can give their own."""
    is_own = _has_own_pattern(cells, measure)
    usable = cells.merge(is_own[is_own].index.to_frame(index=False))
    if usable.empty:
        return cells[[*TRIANGLE, "age"]].head(0).assign(factor=np.nan), pd.Series(np.nan, is_own.index)
    triangles = usable.groupby(TRIANGLE)
    depth = triangles["quarter"].transform("max") // 4 - triangles["accident_year"].transform("min")
    shape = [triangles["age"].transform("min"), triangles["age"].transform("max"), depth.rename("depth")]
    fitted = [ml.reserves.mack.fit(alike, measure) for _, alike in usable.groupby(shape)]
    factors, errors = (pd.concat(parts) for parts in zip(*fitted, strict=True))
    return factors, errors.set_index(TRIANGLE)["error"]


def _to_ultimate(latest: pd.DataFrame, factors: pd.DataFrame) -> pd.DataFrame:
    """For each accident year, the factor that takes it to the age of its triangle's oldest, and whose that is."""
    ages = latest.groupby(TRIANGLE)["age"].agg(["min", "max"])
    steps = ages.assign(age=[list(range(young, old + 1)) for young, old in ages.to_numpy()]).explode("age")
    steps = steps.astype({"age": latest["age"].dtype}).reset_index()
    market = factors.groupby(["line", "age"])["factor"].agg(market="median", lenders="count").reset_index()
    steps = steps.merge(factors, how="left").merge(market[market["lenders"] >= MIN_MARKET], how="left")
    steps["is_own"] = steps.set_index(TRIANGLE).index.isin(factors.set_index(TRIANGLE).index)
    has_market = steps["line"].isin(market.loc[market["lenders"] >= MIN_MARKET, "line"])
    steps["factor"] = steps["factor"].where(steps["is_own"], steps["market"])
    steps["factor"] = steps["factor"].mask((steps["age"] == steps["max"]) & (steps["is_own"] | has_market), 1.0)
    steps["factor"] = steps[::-1].groupby(TRIANGLE)["factor"].cumprod(skipna=False)
    return latest[[*TRIANGLE, "age"]].merge(steps, how="left")[["factor", "is_own"]].set_axis(latest.index)


def _total(values: pd.Series, latest: pd.DataFrame) -> pd.Series:
    """By triangle, and unknown if any accident year is."""
    return values.groupby([latest[key] for key in TRIANGLE]).sum(skipna=False)


def _paid_tail(latest: pd.DataFrame) -> pd.Series:
    """The triangle cannot see beyond its oldest year, so the reserve still booked for that year is accepted."""
    oldest = latest.loc[latest.groupby(TRIANGLE)["age"].transform("idxmax")].set_axis(latest.index)
    return (oldest["incurred"] / oldest["paid"].where(oldest["paid"] > 0)).clip(lower=1).fillna(1)


def _project(cells: pd.DataFrame, latest: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Both methods' reserves on one measure, by triangle."""
    factors, errors = _patterns(cells, measure)
    pattern = _to_ultimate(latest, factors)
    factor = pattern["factor"].where(pattern["factor"] > 0) * (_paid_tail(latest) if measure == "paid" else 1)
    known, premium = latest[measure], latest["earned_premium"].clip(lower=0)

    # Cape Cod: the loss ratio that the triangle's own claims show on the premium used up so far.
    triangles = [latest[key] for key in TRIANGLE]
    used_up = (premium / factor).groupby(triangles).transform("sum")
    loss_ratio = known.groupby(triangles).transform("sum") / used_up.where(used_up > 0)
    by_expectation = known + loss_ratio * premium * (1 - 1 / factor)
    # Nothing cannot be multiplied, so a year with no claims yet takes its expected ones where it has a premium.
    is_green = (known <= 0) | (factor > MAX_PAID_FACTOR)
    by_ladder = (known * factor).mask(is_green & by_expectation.notna(), by_expectation)

    reserves = _total(by_ladder - latest["paid"], latest)
    is_own = pattern["is_own"].groupby(triangles).all()
    # A borrowed pattern has no Mack error. It is given that of the market's less certain triangles.
    variation = errors.reindex(reserves.index) / reserves.where(reserves > 0)
    borrowed = variation.groupby("line").transform("quantile", 0.75) * reserves.abs()
    columns = {
        "chain_ladder": reserves,
        "bornhuetter_ferguson": _total(by_expectation - latest["paid"], latest),
        "standard_error": errors.reindex(reserves.index).where(is_own, borrowed),
        "is_own": is_own.where(reserves.notna()),
    }
    return pd.DataFrame(columns).add_prefix(f"{measure}_")


def by_line(cells: pd.DataFrame) -> pd.DataFrame:
    """A row for each line in each insurer's latest valuation. `estimate` is the mean of the methods that apply."""
    latest = cells[cells["quarter"] == cells.groupby("insurer")["quarter"].transform("max")]
    cells = cells.merge(latest[TRIANGLE].drop_duplicates())
    table = pd.concat([_project(cells, latest, measure) for measure in MEASURES], axis=1)
    table["booked"] = _total(latest["incurred"] - latest["paid"], latest)
    table["estimate"] = table[METHODS].mean(axis=1)
    is_borrowed = table[[f"{measure}_is_own" for measure in MEASURES]].eq(False).any(axis=1)
    is_estimated = table["estimate"].notna()
    errors = [f"{measure}_standard_error" for measure in MEASURES]
    table["standard_error"] = table[errors].mean(axis=1).where(is_estimated)
    table["pattern"] = pd.Series(np.where(is_borrowed, "market", "own"), table.index).where(is_estimated)
    reason = np.where(_total(latest["paid"], latest).isna(), NO_PAID, NO_PATTERN)
    table["no_estimate"] = pd.Series(reason, table.index).mask(is_estimated)
    return table[["booked", "estimate", "standard_error", "pattern", "no_estimate", *METHODS, *errors]].reset_index()


def by_insurer(lines: pd.DataFrame) -> pd.DataFrame:
    """Lines count as independent. One with no estimate counts as booked, while such lines are the smaller part."""
    insurers, is_estimated = lines["insurer"], lines["estimate"].notna()
    size = lines["booked"].abs().fillna(lines["estimate"].abs())
    share = size.where(is_estimated, 0).groupby(insurers).sum() / size.groupby(insurers).sum(skipna=False)
    share = share.mask(is_estimated.groupby(insurers).all(), 1.0)
    variance = (lines["standard_error"] ** 2).where(is_estimated, 0).groupby(insurers).sum(skipna=False)
    estimate = lines["estimate"].fillna(lines["booked"]).groupby(insurers).sum(skipna=False)
    is_supported = share >= MIN_ESTIMATED_SHARE
    columns = {
        "estimate": estimate.where(is_supported),
        "standard_error": np.sqrt(variance).where(is_supported),
        "estimated_share": share,
        "no_estimate": lines["no_estimate"].groupby(insurers).first().mask(is_supported),
    }
    return pd.DataFrame(columns).reset_index()
