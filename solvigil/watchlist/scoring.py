"""Scores, and the rules that each insurer trips, from each quarter's own standing."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from solvigil.config.regimes import Regime
from solvigil.config.watchlist import Watchlist
from solvigil.watchlist import reserves
from solvigil.watchlist.evidence import Evidence
from solvigil.watchlist.signals import PILLARS, by_market, carried, signals

# Each rule and the status that it gives. The first that an insurer trips is the one that listed it.
RULES = {
    "under_minimum": "act",
    "no_equity": "act",
    "likely_breach": "act",
    "silent": "silent",
    "overdue": "watch",
    "other_business_in_breach": "watch",
    "under_watch_level": "watch",
    "loss_exceeds_surplus": "watch",
    "short_reserves": "watch",
    "failed_tests": "watch",
    "impossible_figures": "watch",
    "worst_scores": "watch",
    "weak_assets": "watch",
}
ESSENTIAL_PILLARS = ["capital", "leverage", "earnings"]  # nobody is clear without those that its market reports
FEWEST_PLACES = 3  # for the worst scores, so that a small market has more than one
STALE_AFTER = 4  # quarters by which a figure may trail the insurer's latest return and still vouch for it


@dataclass(frozen=True)
class Assessment:
    table: pd.DataFrame  # a row for each insurer and quarter
    signals: pd.DataFrame  # under the index of their row in `table`


def _scores(rows: pd.DataFrame, found: pd.DataFrame, settings: Watchlist) -> pd.DataFrame:
    weights = pd.Series(settings.weights)
    is_alarming = found["is_alarming"] & found["pillar"].isin(weights.index[weights > 0])
    values = found[["points", "value_quarter"]].assign(is_used=True, is_alarming=is_alarming).astype(float)
    means = values.groupby([found.index, found["pillar"]]).mean()

    def by_pillar(column: str) -> pd.DataFrame:
        return means[column].unstack().reindex(rows.index, columns=list(PILLARS)).rename_axis(columns=None)

    measured, is_used = by_pillar("points"), by_pillar("is_used").notna()
    points = measured.mask(is_used & measured.isna(), settings.missing_points)
    weight_in_use = (is_used * weights).sum(axis=1)
    weight_expected = weights.sum() - weights["reserves"] * ~is_used["reserves"]  # most markets collect no triangles

    quarters = by_pillar("value_quarter")
    age = quarters.rsub(rows["last_return"].astype(float), axis=0)
    lacking = (is_used & (measured.isna() | (age >= STALE_AFTER)) & (weights > 0))[ESSENTIAL_PILLARS]
    # Filing on time is no evidence of health.
    lacking["capital"] |= ~is_used[ESSENTIAL_PILLARS].any(axis=1)
    scores = {
        "score": (points * weights).sum(axis=1) / weight_in_use,
        # Points for a missing pillar say that something is unknown, not that it is bad.
        "measured_score": (measured * weights).sum(axis=1) / weight_in_use,
        "confidence": (measured.notna() * weights).sum(axis=1) / weight_expected,
        # Triangles are yearly, which says nothing of how late a quarterly filer is.
        "figures_quarter": quarters.drop(columns="reserves").min(axis=1).fillna(quarters["reserves"]),
        "is_alarming": is_alarming.groupby(level=0).any(),
        "has_weak_assets": by_pillar("is_alarming")[["liquidity", "assets"]].eq(1).all(axis=1),
        "lacks": pd.Series([", ".join(np.compress(row, ESSENTIAL_PILLARS)) for row in lacking.to_numpy()], rows.index),
    }
    return pd.DataFrame(scores).join(points.add_suffix("_points"))


def _rules(rows: pd.DataFrame, regime: Regime, settings: Watchlist) -> pd.DataFrame:
    tripped = pd.DataFrame(
        {
            "under_minimum": rows["under_minimum"],
            "no_equity": rows["no_equity"],
            "likely_breach": rows["breach_probability_counts"]
            & (rows["breach_probability"] >= settings.act_probability),
            "silent": rows["is_silent"],
            "overdue": rows["returns_overdue"] > 0,
            "other_business_in_breach": rows["other_sector"].notna(),
            "under_watch_level": (rows["solvency_ratio"].round(9) < regime.watch) & regime.watch_is_binding,
            "loss_exceeds_surplus": rows["loss_exceeds_surplus"],
            "short_reserves": reserves.would_breach(rows, regime.minimum),
            "failed_tests": rows["tests_failed"] >= max(1, settings.failed_tests),
            "impossible_figures": rows["impossible_returns"] >= max(1, settings.impossible_returns),
        }
    )
    # A market always has a worst, so a place also needs an alarming figure. Those listed above take up none.
    is_unlisted = ~tripped.any(axis=1)
    is_eligible = is_unlisted & rows["is_alarming"] & (rows["measured_score"] >= settings.score_floor)
    places = (settings.worst_share * by_market(rows, is_unlisted).transform("sum")).round()
    if settings.worst_share > 0:
        places = places.clip(lower=FEWEST_PLACES)
    position = by_market(rows, rows["measured_score"].where(is_eligible)).rank(ascending=False, method="min")
    return tripped.assign(worst_scores=position <= places, weak_assets=rows["has_weak_assets"])


def assess(evidence: Evidence, regime: Regime, settings: Watchlist, since: int = 0) -> Assessment:
    """Every quarter of the evidence from `since` on. An insurer that has exited has no score and trips no rule."""
    standing = evidence.with_outlook()
    standing = standing[standing["quarter"] >= since]
    rows = standing[standing["is_active"]]
    found = signals(rows, evidence.panel, regime, settings)
    scores = _scores(rows, found, settings)
    tripped = _rules(rows.join(scores), regime, settings).reindex(standing.index, fill_value=False)
    table = standing.drop(columns=list(RULES), errors="ignore").join([scores, tripped])
    table["combined_ratio"] = carried(standing, evidence.panel, "combined_ratio")["value"]
    table["rule"] = tripped[list(RULES)].idxmax(axis=1).where(tripped.any(axis=1))
    return Assessment(table, found)
