"""The one model that makes every published number of the solvency forecast."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from ml.contest import rolling
from ml.solvency import distribution as dist
from ml.solvency import history
from ml.solvency.calibration import Widening, corrected
from ml.solvency.forests import Forests

QUANTILES = ["q05", "low", "q25", "q50", "q75", "high", "q95"]


def tabulate(predicted: np.ndarray, quantiles: np.ndarray, minimum: float, watch: float) -> pd.DataFrame:
    """Forecast columns from a point and its quantiles at all of `LEVELS`, both in percent."""
    return pd.DataFrame(
        {
            "predicted": predicted,
            **dict(zip(QUANTILES, dist.at(quantiles, dist.SCORED).T, strict=True)),
            "breach_probability": dist.probability_under(quantiles, minimum),
            "watch_probability": dist.probability_under(quantiles, watch),
        }
    )


def blend(table: np.ndarray, forests: np.ndarray) -> np.ndarray:
    """The table and each of the two forests count alike."""
    return (table + 2 * forests) / 3


def finished(quantiles: np.ndarray, change: np.ndarray, widening: Widening, rows: pd.DataFrame) -> np.ndarray:
    """Quantiles of the change as quantiles of the ratio: widened, and stretched where needed to hold their point."""
    quantiles = widening.apply(quantiles, rows)
    quantiles = np.where(dist.LEVELS <= 0.1, np.minimum(quantiles, change[:, None]), quantiles)
    quantiles = np.where(dist.LEVELS >= 0.9, np.maximum(quantiles, change[:, None]), quantiles)
    return history.moved(rows["solvency_ratio"].to_numpy(float)[:, None], quantiles)


@dataclass(frozen=True)
class Champion:
    learner: Pipeline | None  # none for "no change"
    table: dist.Table  # of past changes, or of the learner's errors where it has no forests beside it
    forests: Forests | None
    widening: Widening
    correction: np.ndarray
    minimum: float
    watch: float

    @property
    def inputs(self) -> list[str]:
        learned = [] if self.learner is None else self.learner.feature_names_in_.tolist()
        learned += self.forests.inputs if self.forests else []
        return list(dict.fromkeys(["solvency_ratio", "level", "trend", "volatility", *learned]))

    def change(self, rows: pd.DataFrame) -> np.ndarray:
        return np.zeros(len(rows)) if self.learner is None else rolling.predict(self.learner, rows)

    def predict(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The point, the quantiles and the probabilities, from a row of `inputs` for each insurer."""
        change, quantiles = self.change(rows), self.table.quantiles(rows)
        if self.forests:
            quantiles = blend(quantiles, self.forests.quantiles(rows, dist.LEVELS))
        else:
            quantiles = quantiles + change[:, None]
        predicted = history.moved(rows["solvency_ratio"].to_numpy(float), change)
        table = tabulate(predicted, finished(quantiles, change, self.widening, rows), self.minimum, self.watch)
        table["breach_probability"] = corrected(table["breach_probability"].to_numpy(), self.correction)
        table["watch_probability"] = np.maximum(table["watch_probability"], table["breach_probability"])
        return table

    def parts(self) -> dict[str, Any]:
        """Only dictionaries, lists, numbers, arrays and library estimators, which can be stored without a pickle."""
        return asdict(self)

    @classmethod
    def from_parts(cls, parts: dict[str, Any]) -> "Champion":
        nested = {
            "table": dist.Table(**parts["table"]),
            "forests": Forests(**parts["forests"]) if parts["forests"] else None,
            "widening": Widening(**parts["widening"]),
        }
        return cls(**parts | nested)
