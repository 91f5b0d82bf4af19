"""The backtest as one page, for a validator who has not seen the software."""

import base64
from typing import Any

import pandas as pd

from solvigil.plan import Plan
from solvigil.report import validation_pictures as pictures
from solvigil.report.page import records, render
from solvigil.returns.decisions import STATUSES
from solvigil.stages.outcome import Outcome

RANKINGS = {"watchlist": "The watchlist", "watchlist_rank": "Its worst fifth by rank"} | pictures.RANKINGS


def _image(picture: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture).decode()}"


def _by(scores: pd.DataFrame, column: str) -> dict[str, dict[str, Any]]:
    """Each ranking's or model's rows, by metric."""
    return {str(name): {row["metric"]: row for row in records(own)} for name, own in scores.groupby(column)}


def _population(tables: dict[str, pd.DataFrame], population: str) -> dict[str, Any]:
    scores, curves, rates, calibration = (
        tables[f"failure_{name}"][tables[f"failure_{name}"]["population"] == population]
        for name in ("scores", "capture", "rates", "calibration")
    )
    rates = rates.sort_values("status", key=lambda status: status.map(STATUSES.index))
    rivals = scores[scores["metric"] == "watchlist_auc_gain"].sort_values("value")
    return {
        "rows": rates["rows"].sum(),
        "failures": rates["failures"].sum(),
        "scores": _by(scores, "ranking"),
        "rival": next(iter(rivals["ranking"]), None),
        "calibration": records(calibration),
        "capture_picture": _image(pictures.capture(curves, scores)) if len(curves) else None,
        "rates_picture": _image(pictures.rates(rates)),
        "calibration_picture": _image(pictures.calibration(calibration)) if len(calibration) else None,
    }


def page(backtest: Outcome, plan: Plan) -> bytes:
    tables = backtest.tables
    scored, events, forecasts = (tables.get(name) for name in ("failure_backtest", "lead_times", "backtest"))
    names = [] if scored is None else tables["failure_rates"]["population"].unique()
    judged = pd.DataFrame() if events is None else events[events["is_judged"]]
    return render(
        "validation.html",
        plan,
        remarks=backtest.remarks,
        known_to=backtest.notes.get("known_to"),
        rankings=RANKINGS,
        origins=[] if scored is None else sorted(scored["origin"].unique()),
        failed_insurers=0 if scored is None else scored.loc[scored["failed"], "insurer"].nunique(),
        populations={name: _population(tables, name) for name in names},
        warnings=records(tables.get("warning_scores")),
        events=records(judged),
        lead_picture=_image(pictures.lead_times(judged)) if len(judged) else None,
        reserve_origins=sorted(tables["reserve_backtest"]["origin"].unique()) if "reserve_scores" in tables else [],
        reserve_models=_by(tables["reserve_scores"], "model") if "reserve_scores" in tables else {},
        forecast_origins=[] if forecasts is None else sorted(forecasts["origin"].unique()),
        models={} if forecasts is None else _by(tables["backtest_scores"], "model"),
    )
