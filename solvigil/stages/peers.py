"""Peer groups: fusion, the DTW matrix, and clustering. The clustering paper takes the same path with other options."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ml import NotEnoughData, peers
from ml.peers import window as windows
from ml.peers.scaling import pca_explained_variance, scale
from ml.peers.window import Window
from solvigil.config import definitions
from solvigil.config.settings import Grouping
from solvigil.plan import Plan
from solvigil.returns.basis import NO_FLOWS
from solvigil.stages.outcome import Outcome

NEAREST = 3


@dataclass(frozen=True)
class Fused:
    window: Window
    model: "peers.fusion.Fusion"
    channels: np.ndarray
    earlier: np.ndarray | None = None  # the same insurers' channels, one period before


@dataclass(frozen=True)
class Grouped:
    clustering: "peers.clustering.Clustering"
    names: dict[int, str]  # by cluster, healthiest first


def warm_up(plan: Plan) -> object:
    """Import PyTorch and tslearn if this market may need them. It takes about as long as dbt does."""
    has_flows = any(load.basis != NO_FLOWS for load in plan.loads)
    return (peers.fusion, peers.clustering) if has_flows and len(plan.calendar) >= windows.MIN_PERIODS else None


def _health(window: Window) -> np.ndarray:
    return np.array([definitions.better(ratio) for ratio in window.ratios])


def train(window: Window, options: Grouping, *, width: int, decoder: bool, seed: int) -> Outcome:
    scaled = scale(window.values, options.scaling)
    if not np.nanstd(scaled) > 0:
        raise NotEnoughData("no insurer's ratios change over time, so scaling within each insurer leaves nothing")
    shape = options.model_dump(include={"units", "peepholes", "epochs", "batch_size", "learning_rate"})
    model = peers.fusion.fuse(scaled, _health(window), width=width, decoder=decoder, seed=seed, **shape)
    channels = model.channels(scaled)
    notes = {
        "explained_variance": model.explained_variance,
        "pca_explained_variance": pca_explained_variance(scaled, channels.shape[2]),
        "epochs": len(model.losses),
        "insurers": len(window.insurers),
        "periods": len(window.quarters),
        "channels": channels.shape[2],
        "ratios": window.ratios,
    }
    return Outcome(Fused(window, model, channels), notes=notes)


def fuse(panel: pd.DataFrame, status: pd.DataFrame, standing: pd.DataFrame, plan: Plan) -> Outcome:
    """The fewest channels that explain enough of the ratios."""
    options = plan.settings.peers.supervisory
    window, earlier = windows.supervisory(
        panel, status, standing, definitions.PEER_RATIOS, quarters=options.window, years=options.yearly_window
    )
    for width in range(options.width, max(options.width, options.max_width) + 1):
        outcome = train(window, options, width=width, decoder=True, seed=plan.seed)
        if outcome.notes["explained_variance"] >= options.min_explained:
            break
    earlier_channels = outcome.work.model.channels(scale(earlier, options.scaling, window.values))
    return replace(outcome, work=replace(outcome.work, earlier=earlier_channels))


def distances(fused: Fused) -> Outcome:
    matrix = peers.dtw.dtw_matrix(peers.dtw.close_gaps(fused.channels), per_period=True)
    mean = float(matrix.sum() / (matrix.size - len(matrix)))
    return Outcome(matrix, notes={"insurers": len(matrix), "mean_distance": mean})


def cluster(
    fused: Fused, matrix: np.ndarray, insurers: pd.DataFrame, options: Grouping, *, lone_groups: bool, seed: int
) -> Outcome:
    """`insurers` has a row for each to be shown, with its filing pattern. One in no group has a label that says why."""
    window, series = fused.window, peers.dtw.close_gaps(fused.channels)
    limits = options.model_dump(include={"k", "max_k", "restarts"})
    found = peers.clustering.cluster(series, matrix, lone_groups=lone_groups, seed=seed, **limits)
    # Scaling within each insurer says nothing of levels, so groups are always named on the market's scale.
    levels = scale(window.values, "robust" if options.scaling == "insurer" else options.scaling)
    labels = [definitions.label(ratio) for ratio in window.ratios]
    grouped = Grouped(found, peers.naming.describe(levels, found.labels, _health(window), labels))

    table = _members(fused, grouped, matrix).merge(insurers, on="insurer", how="outer")
    table["label"] = table["label"].fillna("Not grouped: too little premium in the window")
    table = table.astype({"group": "Int64", "previous_group": "Int64"}).sort_values(["group", "insurer"])
    chosen = found.sweep[found.sweep["chosen"]].iloc[0]
    notes: dict[str, Any] = {name: float(chosen[name]) for name in ("silhouette", "inertia", "stability")}
    notes |= {"k": len(grouped.names), "sizes": table["group"].value_counts().sort_index().tolist()}
    return Outcome(grouped, {"groups": table, "group_sweep": found.sweep}, notes)


def group(fused: Fused, matrix: np.ndarray, status: pd.DataFrame, plan: Plan) -> Outcome:
    direct = status.loc[~status["is_reinsurer"], ["insurer", "filing_pattern"]]
    return cluster(fused, matrix, direct, plan.settings.peers.supervisory, lone_groups=False, seed=plan.seed)


def _members(fused: Fused, grouped: Grouped, matrix: np.ndarray) -> pd.DataFrame:
    insurers, found, names = fused.window.insurers, grouped.clustering, grouped.names
    numbers = {cluster: number for number, cluster in enumerate(names, 1)}
    others = matrix + np.diag(np.full(len(matrix), np.inf))
    nearest = np.argsort(others, axis=1, kind="stable")[:, :NEAREST]
    return pd.DataFrame(
        {
            "insurer": insurers,
            "group": pd.Series(found.labels).map(numbers),
            "label": pd.Series(found.labels).map(names).fillna("Not grouped: unlike any other insurer"),
            "stability": found.stability,
            "previous_group": _previous_groups(fused.earlier, found.centres[list(names)]),
            "nearest_peers": ["; ".join(insurers[index] for index in row) for row in nearest],
        }
    )


def _previous_groups(earlier: np.ndarray | None, centres: np.ndarray) -> np.ndarray | float:
    """The number of the centre nearest to each insurer's window of a period before."""
    if earlier is None or not earlier.size:
        return np.nan
    previous, seen = np.full(len(earlier), np.nan), ~np.isnan(earlier[:, :, 0]).all(axis=1)
    if seen.any():
        packed = peers.dtw.Packed.of(peers.dtw.close_gaps(earlier[seen]))
        previous[seen] = 1 + peers.dtw.distances_to(centres, packed).argmin(axis=1)
    return previous
