"""The figures of docs/reproduction.md and docs/backtests.md that take several seeds or a simulated market's truth."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from benchmarks.timing import real_data
from solvigil.home.folder import Home
from solvigil.returns.decisions import read_events
from solvigil.returns.load import Options, load
from solvigil.simulation import SimulatedMarket, simulate
from solvigil.stages import backtest
from tests.helpers import grouped, history, marts, put_market

SEEDS = range(300, 303)  # no default was chosen on these


@contextmanager
def simulated(market: SimulatedMarket) -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as folder:
        put_market(home := Home.at(Path(folder) / "home"), market)
        yield home


def planted_errors() -> None:
    planted = found = false = 0
    for seed in SEEDS:
        with simulated(market := simulate(80, 24, seed, errors=0.06)) as home:
            raised = marts(home)("queries")[["insurer", "period", "rule"]].drop_duplicates()
        planted, found = planted + len(market.errors), found + len(market.errors.merge(raised))
        with simulated(simulate(80, 24, seed, errors=0)) as home:
            false += marts(home)("queries")["severity"].eq("error").sum()
    print(f"Planted errors: {found} of {planted} found by the right rule. Clean markets: {false} errors", flush=True)


def planted_groups() -> None:
    for count in range(3, 7):
        scores = []
        for seed in SEEDS:
            with simulated(market := simulate(60, 16, seed, models=count, eventful=False)) as home:
                groups = grouped(home)[1].tables["groups"].merge(market.insurers)
            scores.append(adjusted_rand_score(groups["model"], groups["group"].fillna(0)))
        print(f"{count} planted groups: adjusted Rand index {np.round(scores, 2)}", flush=True)


def slow_failures() -> None:
    tables = []
    for seed in SEEDS:
        with simulated(market := simulate(100, 32, seed)) as home:
            events = [each for each in read_events(market.write(home.root.parent)["events"]) if "slow" in each.event]
            tables.append(backtest.replay(history(home), 0, events).tables["warning_scores"].set_index("ranking"))
    scores = pd.concat(tables).select_dtypes("number")
    pooled, means = scores.groupby("ranking").sum(), ["listed_a_year_ahead", "mean_position_a_year_ahead"]
    pooled[means] = (
        scores[means].mul(scores["events"], axis=0).groupby("ranking").sum(min_count=1).div(pooled["events"], axis=0)
    )
    print(f"Slow failures\n{pooled.drop(columns='median_quarters_ahead').T.round(1).to_string()}", flush=True)


def kenyan_groups() -> None:
    study = real_data() / "kenya-medical"
    paper = pd.read_csv(study / "published_clusters.csv").set_index("insurer")["cluster"]
    lists = {"periods": study / "quarterly_labels.xls", "register": study / "register.csv"}
    with tempfile.TemporaryDirectory() as folder:
        load(
            home := Home.at(Path(folder) / "home"), [study / "Medical_quarterly.xls"], Options("kenya-medical", **lists)
        )
        for method, period in {"published": "2023Q4", "supervisory": "2022Q4"}.items():
            labels = []
            for seed in range(5):
                fusion, clusters = grouped(home, period, method=method, seed=seed)
                notes = fusion.notes | clusters.notes
                labels.append(clusters.tables["groups"].set_index("insurer")["group"].dropna())
                shown = ("sizes", "silhouette", "channels", "explained_variance", "pca_explained_variance")
                print(method, period, f"seed {seed}:", *(f"{name} {np.round(notes[name], 2)}" for name in shown))
            pairs = [(each, paper) for each in labels] if method == "published" else combinations(labels, 2)
            scores = [adjusted_rand_score(*one.align(other, fill_value=0)) for one, other in pairs]
            print(f"{method}: adjusted Rand index {np.mean(scores):.2f}, from {np.round(scores, 2)}", flush=True)


for measure in (planted_errors, planted_groups, slow_failures, kenyan_groups):
    if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
        measure()
