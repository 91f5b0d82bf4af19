"""Booked reserves beside an independent estimate, and the warning of who will strengthen them."""

import pandas as pd

from ml import NotEnoughData
from ml.parallel import Spread
from ml.reserves import estimate, inputs, warning
from solvigil.config import quarters
from solvigil.plan import Plan
from solvigil.stages.outcome import Outcome

NO_RESERVES = "no triangles or claims provisions are loaded"
COLUMNS = [
    *("insurer", "period", "booked", "estimate", "standard_error", "one_year_development", "two_year_development"),
    *("strengthening_probability", "likely_development", "low", "high"),
    *("deficiency", "solvency_ratio", "solvency_ratio_after", "estimated_share", "no_estimate"),
]
CELL_COLUMNS = [
    "insurer",
    "period",
    "line",
    "accident_year",
    "paid",
    "incurred",
    "ibnr",
    "earned_premium",
    "development",
]


def _on_one_basis(development: pd.DataFrame) -> pd.DataFrame:
    """An insurer with triangles is judged on them, and not on the provisions in the returns between."""
    is_triangle = development["basis"] == "triangles"
    return development[is_triangle | ~is_triangle.groupby(development["insurer"]).transform("any")]


def warn(development: pd.DataFrame, cells: pd.DataFrame, plan: Plan, spread: Spread) -> Outcome:
    """Skipped without a word where no development is known, since most markets collect none."""
    if development["development_to_reserves"].isna().all():
        return Outcome(skipped="no development on past accident years is loaded")
    rows, names = inputs.training_rows(_on_one_basis(development), cells)
    try:
        found = warning.outlook(rows, names, plan.as_of, plan.settings.forecast.boruta_iterations, plan.seed, spread)
    except NotEnoughData as reason:
        return Outcome(skipped=str(reason), remarks=[f"The reserve warning was skipped: {reason}."])
    contests = {"probability": found.chance, "size": found.size}
    scores = pd.concat(
        each.scores.assign(
            forecast=name,
            is_champion=(each.scores["model"] == each.champion.model)
            & (each.scores["features"] == each.champion.features),
        )
        for name, each in contests.items()
    )
    notes = {f"{name}_champion": each.champion.model for name, each in contests.items()}
    return Outcome(found, {"reserve_models": scores.reset_index(drop=True)}, notes)


def _latest(development: pd.DataFrame) -> pd.DataFrame:
    """Each insurer's latest valuation that gives its reserves, so that a gap cannot hide what was known."""
    ordered = _on_one_basis(development).assign(is_whole=lambda table: table["booked"].notna())
    return ordered.sort_values(["insurer", "is_whole", "quarter"]).groupby("insurer").tail(1)


def _with_warning(table: pd.DataFrame, outlook: warning.Outlook | None) -> pd.DataFrame:
    names = {"probability": "strengthening_probability", "predicted": "likely_development"}
    if outlook is None:
        return table.reindex(columns=[*table.columns, *names.values(), "low", "high"])
    forecasts = outlook.forecasts.set_index(["insurer", "quarter"])
    amounts = forecasts[["predicted", "low", "high"]].mul(forecasts["booked"], axis=0)
    return table.join(amounts.join(forecasts["probability"]).rename(columns=names), on=["insurer", "quarter"])


def _with_capital(table: pd.DataFrame, panel: pd.DataFrame) -> pd.DataFrame:
    """A deficiency comes out of the latest capital. A margin in the reserves is given no credit."""
    known = panel.dropna(subset="solvency_ratio").groupby("insurer").tail(1).set_index("insurer")
    table = table.join(known[["solvency_ratio", "required_capital"]], on="insurer")
    fall = 100 * table["deficiency"].clip(lower=0) / table["required_capital"]
    return table.assign(solvency_ratio_after=table["solvency_ratio"] - fall)


def _by_year(cells: pd.DataFrame) -> pd.DataFrame:
    """All lines together, at the latest valuation, with the development of that year and the two before."""
    years_ago = (cells.groupby("insurer")["quarter"].transform("max") - cells["quarter"]) // 4

    def total(column: str, back: int = 0) -> pd.Series:
        own = cells[years_ago == back].groupby(["insurer", "accident_year"])[column]
        return own.sum(min_count=1) if column == "development" else own.sum(skipna=False)

    table = pd.DataFrame({column: total(column) for column in ("earned_premium", "paid", "incurred", "development")})
    earlier = {"development_year_before": total("development", 1), "development_two_before": total("development", 2)}
    return table.assign(reserves=table["incurred"] - table["paid"], **earlier).reset_index()


def review(
    development: pd.DataFrame, cells: pd.DataFrame, panel: pd.DataFrame, warned: Outcome, spread: Spread
) -> Outcome:
    """Its work is the table `reserves` with each row's quarter and cells."""
    if development.empty:
        return Outcome(skipped=NO_RESERVES)
    latest, tables = _latest(development), {}
    if len(cells):
        valued = cells["insurer"].map(latest.set_index("insurer")["quarter"])
        known = cells[cells["quarter"] <= valued]
        (lines,) = spread(estimate.by_line, [(known,)], "Estimates")
        table = latest.merge(estimate.by_insurer(lines), on="insurer", how="left")
        published_cells = cells.assign(period=cells["quarter"].map(quarters.label))[CELL_COLUMNS]
        tables = {"reserve_lines": lines, "triangles": published_cells, "accident_years": _by_year(known)}
    else:
        table = latest.reindex(
            columns=[*latest.columns, "estimate", "standard_error", "estimated_share", "no_estimate"]
        )
    table = table.assign(
        period=table["quarter"].map(quarters.label),
        deficiency=table["estimate"] - table["booked"],
        no_estimate=table["no_estimate"].astype("str").mask(table["basis"] != "triangles", "it has no triangles"),
    )
    table = _with_capital(_with_warning(table, warned.work), panel).reset_index(drop=True)
    return Outcome(table, {"reserves": table[COLUMNS], **tables})
