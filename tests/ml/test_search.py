from dataclasses import replace

import mlflow
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import BaggingRegressor, RandomForestRegressor
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from ml.contest import binned
from ml.contest.learners import LEARNERS, Learner
from ml.contest.search import fit, five_folds, search
from ml.contest.selection import DEPTH, TREES, confirmed, exact_forest, select, select_binned
from ml.solvency import published
from solvigil.report import solvency_pictures
from solvigil.tracking.learners import saved

RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.normal(size=(120, 6))
TARGET = 2 * INPUTS[:, 0] - INPUTS[:, 1] + 0.3 * RANDOM.normal(size=120)


def test_the_grids_are_as_large_as_the_papers():
    sizes = {
        name: len(ParameterGrid(learner.published)) for name, learner in LEARNERS.items() if name != "random_forest"
    }
    assert sizes == {"decision_tree": 45, "neural_network": 16, "gradient_boosting": 256, "xgboost": 600}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_shared_fits_score_as_grid_search_does():
    folds = five_folds(len(TARGET), 0)
    for name, found in search(INPUTS, TARGET, folds, grid="compact", metric="rmse", seed=0).items():
        grid = {f"learn__{key}": values for key, values in LEARNERS[name].compact.items()}
        plain = GridSearchCV(LEARNERS[name].pipeline({}, 0), grid, scoring="neg_root_mean_squared_error", cv=folds)
        expected = np.sort(-plain.fit(INPUTS, TARGET).cv_results_["mean_test_score"])
        np.testing.assert_allclose(found.table["rmse"], expected, rtol=1e-5, err_msg=name)


def test_the_exact_forest_is_scikit_learns():
    forest = RandomForestRegressor(TREES, max_depth=DEPTH, max_features=1 / 3, random_state=5).fit(INPUTS, TARGET)
    np.testing.assert_allclose(
        exact_forest(INPUTS, TARGET, np.random.RandomState(5)) / TREES, forest.feature_importances_
    )


@pytest.mark.parametrize("boruta", [select, select_binned])
def test_boruta_confirms_the_signal_despite_gaps(boruta):
    gappy = np.where(RANDOM.random(INPUTS.shape) < 0.05, np.nan, INPUTS)
    assert confirmed(boruta(gappy, TARGET, list("abcdef"), 40, 0)) == ["a", "b"]


def test_the_binned_forest_weighs_inputs_as_scikit_learns_does():
    bins, random = binned.cut(INPUTS), np.random.RandomState(0)
    ours = sum(binned.forest(bins, TARGET, random) for _ in range(30))
    tree = DecisionTreeRegressor(max_depth=binned.DEPTH, max_features=1 / 3)
    bagged = BaggingRegressor(tree, 500, max_samples=binned.SAMPLED, bootstrap=False, random_state=0).fit(bins, TARGET)
    theirs = sum(each.tree_.compute_feature_importances(normalize=False) for each in bagged.estimators_)
    np.testing.assert_allclose(ours / ours.sum(), theirs / theirs.sum(), atol=0.02)


@pytest.mark.parametrize("common", [0, 1])
def test_a_rare_flag_keeps_a_bin_of_its_own(common):
    flags = np.array([[common]] * 99 + [[1 - common]])
    assert len(np.unique(binned.cut(flags))) == 2


@pytest.mark.parametrize("name", LEARNERS)
def test_each_learner_opens_from_mlflow_as_it_was_saved(name, tmp_path):
    table = pd.DataFrame(INPUTS, columns=list("abcdef"))
    for grid in ("compact", "published"):
        parameters = {parameter: values[0] for parameter, values in getattr(LEARNERS[name], grid).items()}
        pipeline = fit(name, parameters, table, TARGET, 0)
        saved(pipeline)(tmp_path / grid)
        for flavour in (mlflow.sklearn, mlflow.pyfunc):
            assert (flavour.load_model(str(tmp_path / grid)).predict(table) == pipeline.predict(table)).all()


def test_a_sixth_learner_reaches_the_published_scores_and_pictures(monkeypatch):
    for name, learner in LEARNERS.items():
        monkeypatch.setitem(LEARNERS, name, replace(learner, published=learner.compact))
    monkeypatch.setitem(LEARNERS, "neighbours", Learner(KNeighborsRegressor, {}, {"n_neighbors": [3, 9]}, {}))
    panel = pd.DataFrame(INPUTS, columns=list("abcdef")).assign(solvency_ratio=200 + 20 * TARGET)
    data = published.split(panel.assign(insurer="A", quarter=panel.index // 10), list("abcdef"), 11)
    fits = published.fit_all(data, ["a", "b"], lambda ratios: np.where(ratios >= 200, 1, 2), 0)
    assert [fit.features for fit in fits if fit.learner == "neighbours"] == ["all", "boruta"]
    assert solvency_pictures.curves(fits).startswith(b"\x89PNG")
