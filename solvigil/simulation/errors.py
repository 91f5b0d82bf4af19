"""Filing errors planted in a simulated market, of the kinds that real returns show."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from solvigil.config.quarters import label

# Each takes the true return and the one before it, and gives the figures as misfiled.
_MISTAKES: list[tuple[str, Callable[[pd.Series, pd.Series], pd.Series | dict[str, float]]]] = [
    ("wrong_unit", lambda true, before: true * 1000),
    ("wrong_unit", lambda true, before: {"net_claims_incurred": true["net_claims_incurred"] * 1000}),
    ("wrong_unit", lambda true, before: (true / 1000).round()),
    ("copied_period", lambda true, before: before),
    ("stale_value", lambda true, before: {"underwriting_profit": before["underwriting_profit"]}),
    ("year_to_date_falls", lambda true, before: {"net_claims_paid": round(0.8 * before["net_claims_paid"])}),
    ("negative_premium", lambda true, before: {"gross_written_premium": -true["gross_written_premium"]}),
    ("activity_without_premium", lambda true, before: {"gross_written_premium": 0}),
    ("profit_above_premium", lambda true, before: {"underwriting_profit": 2 * true["gross_written_premium"]}),
    ("does_not_add_up", lambda true, before: {"total_assets": round(1.1 * true["total_assets"])}),
    ("missing_return", lambda true, before: true * 0),
]


def plant_errors(
    returns: pd.DataFrame, share: float, spared: list[str], random: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The returns as misfiled, and a row for each error with the rule that should find it."""
    figures = returns.columns[2:]
    inside = returns["insurer"].eq(returns["insurer"].shift(1)) & returns["insurer"].eq(returns["insurer"].shift(-1))
    eligible = returns[inside & (returns["quarter"] % 4 > 0) & ~returns["insurer"].isin(spared)]
    # One error at most in each insurer's year, so that no error hides another.
    shuffled = eligible.sample(frac=1, random_state=random)
    chosen = shuffled.groupby(["insurer", shuffled["quarter"] // 4]).head(1).index[: round(share * len(returns))]
    true, planted = returns[figures], []
    misfiled = true.to_numpy(copy=True)
    for position, row in enumerate(chosen):
        rule, mistake = _MISTAKES[position % len(_MISTAKES)]
        changes = dict(mistake(true.loc[row], true.loc[row - 1]))
        misfiled[row, figures.get_indexer(list(changes))] = list(changes.values())
        planted.append((returns.at[row, "insurer"], label(returns.at[row, "quarter"]), rule))
    filed = pd.concat([returns[["insurer", "quarter"]], pd.DataFrame(misfiled, columns=figures)], axis=1)
    return filed, pd.DataFrame(planted, columns=["insurer", "period", "rule"])
