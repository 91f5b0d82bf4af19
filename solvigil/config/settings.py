"""A home's settings. The commented template is the one place that states the defaults."""

import re
import tomllib
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt

from solvigil import shipped
from solvigil.config import own_ratios
from solvigil.config.own_ratios import OwnRatio, RatioSetting
from solvigil.config.toml import Table, read_toml, refuse_unknown, validate
from solvigil.config.watchlist import Share, Tests, Watchlist
from solvigil.home.folder import Home

METHODS = ("supervisory", "published")

Count = Annotated[int, Field(ge=1)]
Iterations = Annotated[int, Field(ge=10)]


class Schedule(Table):
    days_after_quarter_end: NonNegativeInt


class Inbox(Table):
    layout: str
    basis: Literal["", "ytd", "period", "year"]
    settle_seconds: NonNegativeInt


class Compute(Table):
    cluster: str
    workers: NonNegativeInt


class Tracking(Table):
    uri: str


class Grouping(Table):
    scaling: Literal["robust", "market", "insurer"]
    units: Count
    peepholes: bool
    epochs: Count
    batch_size: Count
    learning_rate: NonNegativeFloat
    k: NonNegativeInt
    max_k: Annotated[int, Field(ge=2)]
    restarts: Count


class SupervisoryGrouping(Grouping):
    window: Annotated[int, Field(ge=4)]
    yearly_window: Annotated[int, Field(ge=3)]
    width: Count
    max_width: Count
    min_explained: Share


class Peers(Table):
    supervisory: SupervisoryGrouping
    published: Grouping


class Forecast(Table):
    horizon: Count
    boruta_iterations: Iterations
    published_boruta_iterations: Iterations


class Letters(Table):
    reply_days: Annotated[int, Field(ge=1, le=366)]
    materiality: NonNegativeFloat


class Settings(Table):
    market: str
    currency: str
    method: Literal["supervisory", "published"]
    line: str
    regime: str
    seed: Annotated[int, Field(ge=0, le=2**31 - 2)]
    schedule: Schedule
    inbox: Inbox
    compute: Compute
    tracking: Tracking
    peers: Peers
    forecast: Forecast
    letters: Letters
    watchlist: Watchlist
    tests: Tests
    ratios: dict[str, RatioSetting]

    @property
    def own_ratios(self) -> list[OwnRatio]:
        return own_ratios.read(self.ratios, "settings.toml")

    @property
    def own_tests(self) -> Tests:
        """The ranges that this home sets, under [tests] or beside a ratio."""
        return self.tests | {name: sorted(ratio.passes) for name, ratio in self.ratios.items() if ratio.passes}


def defaults() -> dict[str, Any]:
    template = (shipped("data") / "home" / "settings.toml").read_text(encoding="utf-8")
    return tomllib.loads(re.sub(r"^# (?=\w+ = )", "", template, flags=re.MULTILINE))


def read(home: Home) -> Settings:
    path = home / "settings.toml"
    changes = read_toml(path) if path.exists() else {}
    settings = validate(Settings, _overlay(defaults(), changes, str(path)), path)
    own_ratios.read(settings.ratios, path)  # so that a bad formula is refused before any work
    return settings


def _overlay(base: dict[str, Any], changes: dict[str, Any], place: str) -> dict[str, Any]:
    refuse_unknown(changes, base, place)
    for name, value in changes.items():
        if base[name] and isinstance(base[name], dict) and isinstance(value, dict):
            _overlay(base[name], value, f"{place}, [{name}]")
        else:
            base[name] = value
    return base
