"""The two papers' stages, where they differ from the supervisory ones."""

import numpy as np
import pandas as pd

from ml import NotEnoughData
from ml.contest.selection import select
from ml.peers import window as windows
from ml.solvency import published
from solvigil.config import definitions
from solvigil.plan import Plan
from solvigil.stages import peers, solvency
from solvigil.stages.outcome import Outcome


def seven_ratios(panel: pd.DataFrame) -> Outcome:
    if "market_share" not in panel:
        raise NotEnoughData(
            "the paper's seven ratios need gross premium, net claims paid and incurred, and underwriting profit"
        )
    rows = panel.dropna(subset="market_share")
    periods = [[quarter] for quarter in sorted(set(rows["quarter"]))]
    window = windows.take(rows, sorted(set(rows["insurer"])), periods, definitions.CLUSTERING_RATIOS)
    left_out = [ratio for ratio in definitions.CLUSTERING_RATIOS if ratio not in window.ratios]
    remarks = [f"Left out of the groups as constant: {', '.join(left_out)}."] if left_out else []
    return Outcome(window, notes={"insurers": len(window.insurers), "periods": len(periods)}, remarks=remarks)


def fuse(window: windows.Window, plan: Plan) -> Outcome:
    return peers.train(window, plan.settings.peers.published, width=1, decoder=False, seed=plan.seed)


def cluster(fused: peers.Fused, matrix: np.ndarray, status: pd.DataFrame, plan: Plan) -> Outcome:
    patterns = status[~status["is_reinsurer"]].set_index("insurer")["filing_pattern"]
    # The paper keeps a renamed insurer's old name, under which nobody files any more.
    insurers = patterns.reindex(fused.window.insurers).fillna("exited").reset_index()
    return peers.cluster(fused, matrix, insurers, plan.settings.peers.published, lone_groups=True, seed=plan.seed)


def split(panel: pd.DataFrame, plan: Plan) -> Outcome:
    data = published.split(solvency.with_capital(panel), definitions.SOLVENCY_INPUTS, plan.as_of)
    return Outcome(data, notes={"training_rows": len(data.train), "test_rows": len(data.test)})


def boruta(data: published.Split, plan: Plan) -> Outcome:
    inputs, iterations = data.train[data.ratios].to_numpy(), plan.settings.forecast.published_boruta_iterations
    selection = select(inputs, published.multiple(data.train), data.ratios, iterations, plan.seed)
    return solvency.describe_selection(selection, data.train)


def fit(data: published.Split, confirmed: list[str], plan: Plan) -> Outcome:
    fits = published.fit_all(data, confirmed, plan.regime.stage, plan.seed)
    return Outcome(fits, notes={"models": len(fits)})


def score(data: published.Split, fits: list[published.Fitted], plan: Plan) -> Outcome:
    actual, quarter = data.test["solvency_ratio"].to_numpy(), data.test["quarter"]
    rows = pd.DataFrame({"insurer": data.test["insurer"], "origin": quarter, "target": quarter})
    rows = rows.assign(actual=actual, actual_stage=plan.regime.stage(actual))
    table = pd.concat([rows.assign(model=fit.learner, features=fit.features, predicted=fit.predicted) for fit in fits])
    return Outcome(actual, solvency.forecast_tables(table, pd.concat([fit.scores for fit in fits]), plan.regime))
