"""Peer groups: fusion, the DTW matrix, and clustering."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ml import NotEnoughData
from ml.peers import window as windows
from ml.peers.scaling import pca_explained_variance, scale
from solvigil import tracking
from solvigil.config import definitions
from solvigil.plan import Plan
from solvigil.report import peer_pictures as pictures
from solvigil.steps import Output, Run, step
from solvigil.steps.warehouse import evidence

if TYPE_CHECKING:
    from ml.peers.clustering import Clustering

NEAREST = 3


def _settings(plan: Plan) -> dict[str, Any]:
    return getattr(plan.settings.peers, plan.method).model_dump()


def _depends(plan: Plan) -> Any:
    return _settings(plan), plan.seed, plan.settings.tracking


def _published_window(panel: pd.DataFrame) -> windows.Window:
    if "market_share" not in panel:
        raise NotEnoughData(
            "the paper's seven ratios need gross premium, net claims paid and incurred, and underwriting profit"
        )
    rows = panel.dropna(subset="market_share")
    periods = [[quarter] for quarter in sorted(set(rows["quarter"]))]
    return windows.take(rows, sorted(set(rows["insurer"])), periods, definitions.CLUSTERING_RATIOS)


def _supervisory_windows(plan: Plan, panel: pd.DataFrame, status: pd.DataFrame) -> tuple[windows.Window, np.ndarray]:
    """This quarter's window, and the same insurers' one period earlier."""
    if not (panel["premium"] > 0).any():
        raise NotEnoughData("the market reports no premium")
    yearly = status["is_yearly"].mean() > 0.5
    length = _settings(plan)["yearly_window" if yearly else "window"]
    calendar = [quarter for quarter, is_full in plan.calendar.items() if is_full]
    now, before = (
        windows.slots(calendar, end, length, yearly) for end in (plan.as_of, plan.as_of - (4 if yearly else 1))
    )
    direct = status.loc[~status["is_reinsurer"] & status["exit"].isna(), "insurer"].to_numpy()
    window = windows.take(
        panel, direct[windows.trading(panel, list(direct), now)].tolist(), now, definitions.PEER_RATIOS
    )
    earlier = windows.cube(panel, window.insurers, before, window.ratios)
    earlier[~windows.trading(panel, window.insurers, before)] = np.nan
    return window, earlier


@step(depends=_depends)
def fusion(run: Run, out: Output) -> None:
    plan, known, options = run.plan, evidence(run), _settings(run.plan)
    panel, published = known.read("_panel"), plan.method == "published"
    window, earlier = (
        (_published_window(panel), None) if published else _supervisory_windows(plan, panel, known.read("_status"))
    )

    from ml.peers.fusion import fuse

    scaled = scale(window.values, options["scaling"])
    if not np.nanstd(scaled) > 0:
        raise NotEnoughData("no insurer's ratios change over time, so scaling within each insurer leaves nothing")
    health = np.array([definitions.better(ratio) for ratio in window.ratios])
    shape = {name: options[name] for name in ("units", "peepholes", "epochs", "batch_size", "learning_rate")}
    for width in [1] if published else range(options["width"], max(options["width"], options["max_width"]) + 1):
        model = fuse(scaled, health, width=width, decoder=not published, seed=plan.seed, **shape)
        if published or model.explained_variance >= options["min_explained"]:
            break
    channels = model.channels(scaled)
    before = None if earlier is None else model.channels(scale(earlier, options["scaling"], window.values))
    out.keep("fusion", (window, scaled, channels, before))

    metrics = {
        "explained_variance": model.explained_variance,
        "pca_explained_variance": pca_explained_variance(scaled, channels.shape[2]),
        "epochs": len(model.losses),
    }
    left_out = [ratio for ratio in definitions.CLUSTERING_RATIOS if published and ratio not in window.ratios]
    out.notes |= metrics | {"insurers": len(window.insurers), "periods": len(window.quarters)}
    out.notes |= {"channels": channels.shape[2], "ratios": window.ratios}
    out.notes["remarks"] = [f"Left out of the groups as constant: {', '.join(left_out)}."] * bool(left_out)
    if published:
        pictures.ratio_series(out.folder / "1-ratio-series.png", window)
    pictures.fused(out.folder / "2-fused.png", window, channels, model.losses)
    out.notes["mlflow"] = [
        tracking.log(
            run,
            "peer-groups",
            "fusion",
            parameters=options | model.architecture,
            metrics=metrics,
            curves={"loss": list(enumerate(model.losses, 1))},
            pictures=out.pictures,
            model=tracking.network(model),
        )
    ]


@step(depends=_depends)
def dtw_matrix(run: Run, out: Output) -> None:
    window, _, channels, _ = run.need(fusion).fetch("fusion")

    from ml.peers import dtw
    from ml.peers.clustering import linkage_order

    run.start_workers()
    matrix = dtw.dtw_matrix(dtw.close_gaps(channels), per_period=True)
    np.save(out.folder / "matrix.npy", matrix)
    out.notes |= {"insurers": len(matrix), "mean_distance": float(matrix.sum() / (matrix.size - len(matrix)))}
    pictures.distances(out.folder / "3-dtw.png", window.insurers, matrix, linkage_order(matrix))


@step("groups", "group_sweep", depends=_depends)
def peer_groups(run: Run, out: Output) -> None:
    fused, options = run.need(fusion), _settings(run.plan)
    window, scaled, channels, before = fused.fetch("fusion")
    matrix, published = np.load(run.need(dtw_matrix).folder / "matrix.npy"), run.plan.method == "published"

    from ml.peers import clustering, dtw, naming

    run.start_workers()
    limits = {name: options[name] for name in ("k", "max_k", "restarts")}
    found = clustering.cluster(dtw.close_gaps(channels), matrix, lone_groups=published, seed=run.plan.seed, **limits)
    health = np.array([definitions.better(ratio) for ratio in window.ratios])
    # Scaling within each insurer says nothing of levels, so groups are always named on the market's scale.
    levels = scale(window.values, "robust") if options["scaling"] == "insurer" else scaled
    names = naming.describe(levels, found.labels, health, [definitions.label(ratio) for ratio in window.ratios])
    table = _groups_table(window.insurers, found, names, matrix, before, evidence(run).read("_status"), published)
    out.write("groups", table)
    out.write("group_sweep", found.sweep)

    chosen = found.sweep[found.sweep["chosen"]].iloc[0]
    metrics = {"k": len(names), **{name: float(chosen[name]) for name in ("silhouette", "inertia", "stability")}}
    out.notes |= metrics | {"sizes": table["group"].value_counts().sort_index().tolist()}
    pictures.sweep(out.folder / "4-sweep.png", found.sweep)
    pictures.clusters(out.folder / "5-clusters.png", window, channels, found.labels, found.centres, names)
    curves = {
        f"{name}_by_k": list(zip(found.sweep["k"], found.sweep[name], strict=True))
        for name in ("silhouette", "inertia")
    }
    out.notes["mlflow"] = [
        tracking.log(
            run,
            "peer-groups",
            "clustering",
            parameters=options,
            metrics=metrics,
            curves=curves,
            tables={"search": found.sweep, "groups": table},
            pictures=[*run.get(dtw_matrix).pictures, *out.pictures],
            model=tracking.centres(found.centres[list(names)]),
        )
    ]


def _groups_table(
    insurers: list[str],
    found: "Clustering",
    names: dict[int, str],
    matrix: np.ndarray,
    before: np.ndarray | None,
    status: pd.DataFrame,
    published: bool,
) -> pd.DataFrame:
    """A row for every direct insurer. One that is in no group has no number, and its label says why."""
    from ml.peers import dtw

    numbers = {group: number for number, group in enumerate(names, 1)}
    previous = np.full(len(insurers), -1)
    if before is not None and before.size and (seen := ~np.isnan(before[:, :, 0]).all(axis=1)).any():
        centres = found.centres[list(names)]
        previous[seen] = np.array(list(names))[
            dtw.distances_to(centres, dtw.Packed.of(dtw.close_gaps(before[seen]))).argmin(axis=1)
        ]
    others = matrix + np.diag(np.full(len(matrix), np.inf))
    nearest = np.argsort(others, axis=1, kind="stable")[:, :NEAREST]
    grouped = pd.DataFrame(
        {
            "insurer": insurers,
            "group": pd.Series(found.labels).map(numbers),
            "label": pd.Series(found.labels).map(names).fillna("Not grouped: unlike any other insurer"),
            "stability": found.stability,
            "previous_group": pd.Series(previous).map(numbers),
            "nearest_peers": ["; ".join(insurers[index] for index in row) for row in nearest],
        }
    )
    patterns = status.loc[~status["is_reinsurer"], ["insurer", "filing_pattern"]]
    table = grouped.merge(patterns, on="insurer", how="left" if published else "outer")
    table["label"] = table["label"].fillna("Not grouped: too little premium in the window")
    table["filing_pattern"] = table["filing_pattern"].fillna("exited")  # the paper keeps a renamed insurer's old name
    return table.astype({"group": "Int64", "previous_group": "Int64"}).sort_values(["group", "insurer"])
