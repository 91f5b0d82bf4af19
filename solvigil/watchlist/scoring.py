"""One quarter's scores and triggers, from that quarter's evidence alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvigil.config.regimes import Regime
from solvigil.config.watchlist import Watchlist

PILLARS = {
    "capital": ["capital_cover"],
    "forecast": ["breach_probability"],
    "earnings": ["combined_ratio", "return_on_equity", "change_in_equity"],
    "liquidity": ["liabilities_to_liquid_assets"],
    "leverage": ["net_premium_to_equity", "premium_growth"],
    "reinsurance": ["receivables_to_equity", "reinsurers_share_to_equity"],
    "conduct": ["missed_returns", "faulty_returns"],
}
INDICATORS = [indicator for indicators in PILLARS.values() for indicator in indicators]
OVER_EQUITY = [
    "capital_cover",
    "return_on_equity",
    "net_premium_to_equity",
    "receivables_to_equity",
    "reinsurers_share_to_equity",
]

ACT = ["no_equity", "under_minimum", "likely_breach"]
WATCH = ["silent", "under_watch_level", "failed_tests", "impossible_figures", "worst_scores"]


@dataclass(frozen=True)
class Evidence:
    status: pd.DataFrame  # by insurer: the filing record, the latest capital figures and the forecast
    ratios: pd.DataFrame  # of the latest return, with tests and sources
    panel: pd.DataFrame

    @classmethod
    def of(
        cls, status: pd.DataFrame, ratios: pd.DataFrame, panel: pd.DataFrame, forecasts: pd.DataFrame | None
    ) -> "Evidence":
        capital = ["equity", "solvency_ratio", "is_proxy", "claims_headroom", "asset_headroom"]
        outlook = ["target", "predicted", "low", "high", "breach_probability"]
        current = status.loc[status["exit"].isna(), ["insurer", "last_return"]].dropna().astype({"last_return": int})
        facts = current.merge(
            panel[["insurer", "quarter", *capital]], left_on=["insurer", "last_return"], right_on=["insurer", "quarter"]
        )
        joined = status.set_index("insurer").join(facts.set_index("insurer")[capital])
        if forecasts is not None:
            # A forecast from an older return must not stand in for a ratio that the latest one lacks.
            own = current.merge(forecasts, left_on=["insurer", "last_return"], right_on=["insurer", "origin"])
            joined = joined.join(own.set_index("insurer")[outlook])
        return cls(joined.reindex(columns=[*status.columns.drop("insurer"), *capital, *outlook]), ratios, panel)


def indicator_values(evidence: Evidence, regime: Regime) -> pd.DataFrame:
    status = evidence.status
    values = evidence.ratios.pivot(index="insurer", columns="ratio", values="value").reindex(status.index)
    return (
        values.assign(
            capital_cover=100 * status["solvency_ratio"] / regime.minimum,
            breach_probability=100 * status["breach_probability"],
            missed_returns=status["missed_returns"],
            faulty_returns=status["faulty_returns"],
        )
        .reindex(columns=INDICATORS)
        .astype(float)
    )


def indicator_points(evidence: Evidence, regime: Regime, settings: Watchlist) -> pd.DataFrame:
    sound, alarming = pd.DataFrame(settings.scales)[INDICATORS].to_numpy(float)
    points = (100 * (indicator_values(evidence, regime) - sound) / (alarming - sound)).clip(0, 100)
    # A ratio over vanished equity is undefined, and as bad as it can be.
    reported = [name for name in OVER_EQUITY if points[name].notna().any()]
    points.loc[evidence.status["equity"] <= 0, reported] = 100.0
    return points


def assess(evidence: Evidence, regime: Regime, settings: Watchlist) -> pd.DataFrame:
    status, weights = evidence.status, pd.Series(settings.weights, dtype=float)
    points, active = indicator_points(evidence, regime, settings), status["exit"].isna()
    pillars = pd.DataFrame({pillar: points[names].mean(axis=1) for pillar, names in PILLARS.items()})
    filers = active & status["last_return"].notna()
    expected = (pillars[filers].notna().mean() >= 0.5) & (weights > 0)
    lacking = pillars.isna() & expected
    # Filing on time is no evidence of health, so with no financial pillar an insurer is never clear.
    lacking["earnings"] |= pillars.drop(columns="conduct").isna().all(axis=1) & ~lacking.any(axis=1)
    counted = pillars.mask(lacking, float(settings.missing_points))
    score = ((counted * weights).sum(axis=1) / (counted.notna() * weights).sum(axis=1)).where(active)

    failures = (
        evidence.ratios[evidence.ratios["fails_test"].eq(True)]
        .groupby("insurer")
        .size()
        .reindex(status.index, fill_value=0)
    )
    solvency = status["solvency_ratio"].round(9)
    # Points for a missing pillar say that something is unknown, not that it is bad.
    measured = ((pillars * weights).sum(axis=1) / (pillars.notna() * weights).sum(axis=1)).where(active)
    cutoff = score.nlargest(int(settings.worst_share * active.sum() + 0.5)).min()
    triggers = pd.DataFrame(
        {
            "no_equity": status["equity"] <= 0,
            "under_minimum": solvency < regime.minimum,
            "likely_breach": status["breach_probability"] >= settings.act_probability,
            "silent": status["returns_overdue"] > 0,
            "under_watch_level": solvency < regime.watch,
            "failed_tests": failures >= max(1, settings.failed_tests),
            "impossible_figures": status["impossible_returns"] >= max(1, settings.impossible_returns),
            "worst_scores": (score >= cutoff) & (measured > 0) & ~(status["is_quarantined"] & (measured < cutoff)),
        }
    ).mul(active, axis=0)
    table = pd.DataFrame(
        {
            "score": score,
            "confidence": ((pillars.notna() * weights).sum(axis=1) / weights.sum()).where(active),
            "is_active": active,
            "is_quarantined": status["is_quarantined"],
            "lacks": [", ".join(lacking.columns[row]) for row in lacking.to_numpy()],
            "tests_failed": failures,
            "solvency_ratio": status["solvency_ratio"],
            "combined_ratio": indicator_values(evidence, regime)["combined_ratio"],
        }
    )
    return pd.concat([table, triggers, counted.where(active, np.nan, axis=0).add_suffix("_points")], axis=1)
