"""Mack's chain ladder, by the chainladder library."""

import warnings
from typing import Any

import chainladder
import numpy as np
import pandas as pd

from ml.reserves.inputs import TRIANGLE

_END = 2000


def _library_triangle(cells: pd.DataFrame, measure: str) -> Any:
    """Numbered in the order of their keys, and all moved to end in one year, since the library takes one date."""
    triangles, first_age = cells.groupby(TRIANGLE), cells["age"].min()
    valued = _END - (triangles["quarter"].transform("max") - cells["quarter"]) // 4
    # Mack's model has no place for an amount that is not positive.
    values = cells[measure].clip(lower=0)
    origin = valued - cells["age"] + first_age
    table = pd.DataFrame({"number": triangles.ngroup(), "origin": origin, "valued": valued, "value": values})
    # An empty triangle fixes the shape, which lines in run-off would leave without their latest accident years.
    empty = pd.DataFrame({"number": -1, "origin": range(origin.min(), _END + 1), "valued": _END, "value": 0.0})
    dates = pd.concat([table, empty]).astype({"origin": str, "valued": str})
    declared: Any = chainladder.Triangle  # its type hints make it look abstract
    triangle = declared(dates, "origin", "valued", "value", "number", "%Y", "%Y", cumulative=True)
    return triangle.set_backend("numpy")


def fit(cells: pd.DataFrame, measure: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The factors and Mack's standard errors of triangles of one shape."""
    with warnings.catch_warnings(action="ignore"):
        pattern = chainladder.Development(sigma_interpolation="mack").fit_transform(_library_triangle(cells, measure))
        # The library leaves a step with no movement undefined, which would wipe out the error of the steps before it.
        for parameter, when_still in ((pattern.ldf_, 1), (pattern.sigma_, 0), (pattern.std_err_, 0)):
            parameter.values = np.nan_to_num(parameter.values, nan=when_still)
        mack = chainladder.MackChainladder().fit(pattern)
        # Its own total_mack_std_err_ is this sum, in a frame that pandas 3 refuses to build.
        risks = [mack.total_process_risk_, mack.total_parameter_risk_]
        errors = np.hypot(*(np.nan_to_num(risk.set_backend("numpy").values[:, 0, 0, -1]) for risk in risks))
    keys, ages = cells.groupby(TRIANGLE).size().index, range(cells["age"].min(), cells["age"].max())
    order = np.argsort(pattern.index["number"].to_numpy())[1:]
    factors = pd.DataFrame(pattern.ldf_.values[order, 0, 0, : len(ages)], keys, pd.Index(ages, name="age"))
    return factors.stack().rename("factor").reset_index(), pd.DataFrame({"error": errors[order]}, keys).reset_index()
