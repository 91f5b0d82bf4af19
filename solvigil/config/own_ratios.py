"""The settings' [ratios.NAME] tables: the user's own ratios, and the ranges that pass."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from solvigil import UserError
from solvigil.config.definitions import ITEMS, RATIOS
from solvigil.config.formulas import FormulaError, Formulas, Step
from solvigil.config.toml import Table
from solvigil.config.watchlist import Pair

_NAME = re.compile(r"[a-z][a-z0-9_]*")
_KEY_COLUMNS = ("insurer", "sector")  # a sheet of ratios has these beside one column for each


class RatioSetting(Table):
    formula: str | None = None
    passes: Pair | None = None


@dataclass(frozen=True)
class OwnRatio:
    """With the same facts about it that ratio_definitions.csv gives for a shipped one."""

    name: str
    formula: str
    steps: list[Step]

    @property
    def _items(self) -> list[str]:
        return [step.operand for step in self.steps if step.operand in ITEMS]

    @property
    def _ratios(self) -> list[dict[str, str]]:
        return [RATIOS[step.operand] for step in self.steps if step.operand in RATIOS]

    def inherits(self, flag: str) -> bool:
        return any(ratio[flag] == "true" for ratio in self._ratios)

    @property
    def inputs(self) -> str:
        behind_ratios = [item for ratio in self._ratios for item in ratio["inputs"].split()]
        return " ".join(sorted({*self._items, *behind_ratios}))

    @property
    def uses_flows(self) -> bool:
        return self.inherits("uses_flows") or any(ITEMS[item]["is_flow"] == "true" for item in self._items)

    @property
    def looks_back(self) -> bool:
        return self.inherits("looks_back") or any(step.quarters_back for step in self.steps)

    @property
    def is_over_equity(self) -> bool:
        divisors = [step for step, following in pairwise(self.steps) if following.operation == "divide"]
        return self.inherits("is_over_equity") or Step("figure", "equity") in divisors


def _fault(name: str, setting: RatioSetting) -> str | None:
    if name in RATIOS and setting.formula is not None:
        return "Solvigil has a ratio of this name. Name yours otherwise, or give only `passes`."
    if name in RATIOS:
        return None if setting.passes else "passes is missing. Add it, as in passes = [0, 100]."
    if name in ITEMS or name in _KEY_COLUMNS:
        return "this name is taken by an item or a column. Name the ratio otherwise."
    if not _NAME.fullmatch(name):
        return "write the name in small letters, digits and underscores, as in cash_to_assets."
    if not (setting.formula or "").strip():
        return 'formula is missing. Add it, as in formula = "cash / total_assets".'
    return None


def read(settings: Mapping[str, RatioSetting], place: object) -> list[OwnRatio]:
    for name, setting in settings.items():
        if fault := _fault(name, setting):
            raise UserError(f"{place}, [ratios.{name}]: {fault}")
    formulas = Formulas({name: each.formula for name, each in settings.items() if each.formula}, [*ITEMS, *RATIOS])
    try:
        return [OwnRatio(name, text, formulas.steps(name)) for name, text in formulas.texts.items()]
    except FormulaError as error:
        where = f'character {error.column} of the formula "{formulas.texts[error.ratio]}"'
        raise UserError(f"{place}, [ratios.{error.ratio}], {where}: {error}") from None
