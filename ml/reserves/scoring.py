"""How past warnings fared, beside the simple rules."""

import math

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from ml.reserves.inputs import STRENGTHENING, last_development


def _ranking_scores(concern: pd.Series, strengthened: pd.Series) -> dict[str, float]:
    top = concern.nlargest(math.ceil(len(concern) / 10), keep="all").index
    auc = roc_auc_score(strengthened, concern) if strengthened.nunique() == 2 else np.nan
    return {"auc": auc, "right_in_top_tenth": 100 * strengthened[top].mean()}


def score(rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` are an `Outlook`'s forecasts from any number of origins, each with its `actual`."""
    rows = rows.reset_index(drop=True)
    actual, last = rows["actual"], pd.Series(last_development(rows))
    strengthened = actual > STRENGTHENING
    models = {
        "champion": {
            **_ranking_scores(rows["probability"], strengthened),
            "mae": (rows["predicted"] - actual).abs().mean(),
            "brier": ((rows["probability"] - strengthened) ** 2).mean(),
            "coverage": 100 * actual.between(rows["low"], rows["high"]).mean(),
            "rows": len(rows),
            "strengthened": strengthened.sum(),
        },
        "last_development": {**_ranking_scores(last, strengthened), "mae": (last - actual).abs().mean()},
        "no_development": {"mae": actual.abs().mean()},
    }
    table = [(model, metric, float(value)) for model, scores in models.items() for metric, value in scores.items()]
    return pd.DataFrame(table, columns=["model", "metric", "value"])
