"""The figures of docs/reproduction.md and docs/backtests.md."""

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
from solvigil.config import quarters
from solvigil.home.folder import Home
from solvigil.returns.decisions import Event, read_events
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


def _backtest(market: str, start: str, events: list[Event], options: Options) -> dict[str, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as folder:
        load(home := Home.at(Path(folder) / "home"), [real_data() / market / "returns.csv"], options)
        return backtest.replay(history(home), quarters.parse(start), events).tables


def real_failures() -> None:
    folder = real_data() / "brazil-dental"
    options = Options(basis="ytd", register=folder / "register.csv")
    tables = _backtest("brazil-dental", "2014Q4", read_events(folder / "events.csv"), options)
    for name in ("failure_scores", "failure_rates", "failure_calibration", "warning_scores"):
        print(f"Dental plans: {name}\n{tables[name].round(3).to_string(index=False)}", flush=True)


def forecasts() -> None:
    markets = {"brazil": "2023Q1", "netherlands": "2017Q4"}
    found = {market: _backtest(market, start, [], Options()) for market, start in markets.items()}
    with simulated(simulate()) as home:
        found["the demo (simulated)"] = backtest.replay(history(home), 0, []).tables
    for market, tables in found.items():
        scores = tables["backtest_scores"].query("model != 'published'")
        scores = scores.pivot(index="metric", columns="model", values=["value", "low", "high", "rows"])
        print(f"Forecasts in {market}\n{scores.round(3).to_string()}", flush=True)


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


for measure in (planted_errors, planted_groups, real_failures, forecasts, kenyan_groups):
    if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
        measure()
