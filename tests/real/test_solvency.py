import pytest

from solvigil.tracking import store
from tests.helpers import cli, exported, plan


@pytest.fixture(scope="module")
def netherlands(loaded):
    return loaded("netherlands/returns.csv")


@pytest.mark.slow
def test_the_papers_ten_models(netherlands, tmp_path, monkeypatch):
    import mlflow

    messages = cli(netherlands, "run", "--quarter", "2018Q4", "--method", "published").stderr
    assert all(f"({name})" in messages for name in ("X8", "X18", "X20"))
    selection, scores, forecasts = (
        exported(netherlands, name, "--method", "published") for name in ("selection", "scores", "forecasts")
    )
    assert selection["importance"].count() == 19 and "confirmed" in set(selection["decision"])
    tested = scores.query("split == 'test'").pivot(index=["model", "features"], columns="metric", values="value")
    assert tested[["mse", "rmse", "mae", "stage_accuracy", "commonest_stage_accuracy"]].dropna().shape == (10, 5)
    assert forecasts["stage"].between(1, 5).all()

    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri(netherlands, plan(netherlands).settings))
    runs = mlflow.search_runs(experiment_names=["solvency-published"], output_format="list")
    assert sorted(run.data.metrics["test_rmse"] for run in runs) == pytest.approx(sorted(tested["rmse"]))
    for run in runs:
        model = mlflow.sklearn.load_model(f"runs:/{run.info.run_id}/model")
        assert set(model.feature_names_in_) <= set(selection["ratio"])


def scored(home, *arguments):
    cli(home, "run")
    statuses = exported(home, "watchlist").query("status != 'exited' and not reasons.str.contains('overdue')")["status"]
    assert (statuses == "clear").mean() >= 0.5
    cli(home, "backtest", *arguments)
    return exported(home, "backtest_scores").query("model == 'champion'").set_index("metric")["value"]


@pytest.mark.slow
def test_the_netherlands_out_of_time(netherlands):
    scores = scored(netherlands)
    assert set(exported(netherlands, "forecasts")["model"]) == {"persistence"}
    assert scores["mae_ratio"] <= 1.02
    assert 72 <= scores["coverage"] <= 90


@pytest.mark.slow
def test_brazil_out_of_time(loaded):
    home = loaded("brazil/returns.csv")
    scores = scored(home, "--from", "2023Q1")
    assert scores["mae_ratio"] <= 1.02
    assert scores["pinball_ratio"] <= 0.95
    assert scores["pinball_ratio_to_table"] < 1
    assert 75 <= scores["coverage"] <= 85
    assert scores.filter(like="coverage_").between(72, 88).sum() == 6
    assert scores["new_breach_brier_skill"] >= 0
    assert not exported(home, "backtest")["breach_probability_counts"].eq(True).any()
