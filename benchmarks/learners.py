"""Boruta and the published grids on the Dutch returns, against BorutaPy on scikit-learn's forest and GridSearchCV."""

import tempfile
from itertools import combinations, product

import joblib
import numpy as np
from boruta import BorutaPy
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from solvigil.steps import running
from solvigil.steps.solvency import solvency_panel

from benchmarks.timing import THREADS, compare, real_data, timed
from ml.contest import selection
from ml.contest.learners import LEARNERS
from ml.contest.search import five_folds, search
from ml.solvency import published
from solvigil.config.definitions import SOLVENCY_INPUTS
from solvigil.home.folder import Home
from solvigil.plan import Market, Request
from solvigil.returns.load import Options, load

ITERATIONS, SEEDS = 1000, range(4)

with tempfile.TemporaryDirectory() as folder:
    load(Home.at(folder), [real_data() / "netherlands" / "returns.csv"], Options())
    with running(Market.read(Home.at(folder)).plan(Request("published")), "benchmark") as run:
        data = published.split(solvency_panel(run), SOLVENCY_INPUTS, run.plan.as_of)
inputs = data.train[data.ratios].fillna(data.train[data.ratios].median()).to_numpy()
target, folds = published.multiple(data.train), five_folds(len(inputs), 0)


def plain_boruta(seed: int) -> np.ndarray:
    # One thread: on so few rows the forest is slower with more.
    forest = RandomForestRegressor(max_depth=selection.DEPTH, max_features=1 / 3)
    return (
        BorutaPy(forest, n_estimators=selection.TREES, max_iter=ITERATIONS, random_state=seed)
        .fit(inputs, target)
        .support_
    )


def our_boruta(seed: int) -> np.ndarray:
    table = selection.select(inputs, target, data.ratios, ITERATIONS, seed)
    return (table["decision"] == "confirmed").to_numpy()


def plain_grids() -> np.ndarray:
    errors = []
    for learner in LEARNERS.values():
        model, grid = learner.estimator(**learner.fixed, random_state=0), learner.published
        if learner.standardised:
            model = make_pipeline(StandardScaler(), model)
            grid = {f"{model.steps[-1][0]}__{name}": values for name, values in grid.items()}
        found = GridSearchCV(model, grid, scoring="neg_root_mean_squared_error", cv=folds, n_jobs=THREADS, refit=False)
        errors.append(-found.fit(inputs, target).best_score_)
    return np.array(errors)


def our_grids() -> np.ndarray:
    with joblib.parallel_config("loky", n_jobs=THREADS):
        return np.array(
            [found.error for found in search(inputs, target, folds, grid="published", metric="rmse", seed=0).values()]
        )


# Boruta stops when every ratio is decided, which depends on the seed, so its time is the mean over seeds.
(our_time, ours), (their_time, theirs) = (
    timed(lambda f=f: [f(seed) for seed in SEEDS]) for f in (our_boruta, plain_boruta)
)
our_time, their_time = our_time / len(SEEDS), their_time / len(SEEDS)
across, within = (
    100 * np.mean([a == b for a, b in pairs]) for pairs in (product(ours, theirs), combinations(theirs, 2))
)
compare(
    "Boruta",
    our_time,
    their_time,
    "scikit-learn's forest",
    f"decisions agree {across:.0f}%; its own seeds {within:.0f}%",
)
(our_search, our_errors), (their_search, their_errors) = timed(our_grids), timed(plain_grids)
excess = 100 * (our_errors / their_errors - 1).max()
compare("Published grids", our_search, their_search, "GridSearchCV", f"error {excess:+.3f}% at worst")
compare("Boruta and the grids", our_time + our_search, their_time + their_search, "both")
assert excess <= 1 and across >= within
