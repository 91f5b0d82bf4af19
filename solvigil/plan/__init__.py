"""What a run is asked to do, and every input that it depends on, read once at its start."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any

from solvigil import UserError, shipped
from solvigil.config import quarters, regimes, settings
from solvigil.config.regimes import Regime
from solvigil.config.settings import Settings
from solvigil.config.toml import refuse_unknown
from solvigil.home import database, files
from solvigil.home.folder import Home
from solvigil.plan.calendar import CALENDAR, default_quarter
from solvigil.plan.software import software_digest
from solvigil.returns import figures, ledger
from solvigil.returns.actions import Action, read_actions
from solvigil.returns.decisions import Decision, Event, Override, read_decisions, read_events, read_overrides
from solvigil.returns.exposures import Exposure, read_exposures
from solvigil.returns.items import TOTAL, line_key
from solvigil.returns.ledger import Load
from solvigil.returns.register import Entry, Register, read_entries
from solvigil.returns.scenarios import Shock, read_scenarios

LETTER = "letter.docx"


@dataclass(frozen=True)
class Request:
    """Choices made for one run. Whatever is left empty comes from the home's settings."""

    method: str = ""
    line: str = ""
    regime: str = ""
    seed: int | None = None


@dataclass(frozen=True)
class Market:
    """A home's inputs at one moment, so that a load or an edit cannot reach a run half way."""

    home: Home
    settings: Settings
    loads: list[Load]
    entries: list[Entry]
    decisions: list[Decision]
    overrides: list[Override]
    actions: list[Action]
    exposures: list[Exposure]
    scenarios: list[Shock]
    events: list[Event]
    letter: bytes  # the template
    read_at: str

    @classmethod
    def read(cls, home: Home) -> "Market":
        now = datetime.now(UTC).isoformat()
        loads = ledger.standing(ledger.read(home.require()))
        if not loads:
            raise UserError(f"{home.root} holds no returns. Add some with `solvigil load`.")
        entries = read_entries(home / "register.csv") if (home / "register.csv").exists() else []
        decisions, overrides = read_decisions(home / "decisions.csv"), read_overrides(home / "overrides.csv")
        actions, exposures = read_actions(home / "actions.csv"), read_exposures(home / "exposures.csv")
        letter = (home / LETTER if (home / LETTER).exists() else shipped("data") / "home" / LETTER).read_bytes()
        events = read_events(home / "events.csv") if (home / "events.csv").exists() else []
        kept = entries, decisions, overrides, actions, exposures, read_scenarios(home / "scenarios.csv"), events
        return cls(home, settings.read(home), loads, *kept, letter, now)

    @property
    def today(self) -> date:
        return datetime.fromisoformat(self.read_at).astimezone().date()

    @cached_property
    def calendar(self) -> dict[int, bool]:
        """Each quarter in which somebody filed, and whether at least half of the active insurers did."""
        path = self.home / "cache" / f"calendar-{files.digest([load.key for load in self.loads], self.entries)}.json"
        if path.exists():
            return dict(files.read_json(path))
        with database.connect() as connection:
            figures.define(connection, self.home, self.loads, ledger.register(self.home, self.loads, self.entries))
            quarters_filed = connection.execute(CALENDAR).fetchall()
        if self.home.is_writable:
            with suppress(OSError):  # results must stay readable on a full disk
                files.write_json(path, quarters_filed)
        return dict(quarters_filed)

    def latest_quarter(self, request: Request) -> int:
        return default_quarter(self.calendar, request.method or self.settings.method)

    def line(self, asked: str, as_of: int) -> str:
        lines = {line for load in self.loads for line, first in load.lines.items() if first <= as_of}
        if not (asked := asked or self.settings.line):
            return lines.pop() if len(lines) == 1 else TOTAL
        if line_key(asked) not in {*lines, TOTAL}:
            raise UserError(
                f"No line '{asked}' is loaded up to {quarters.label(as_of)}. Use one of {', '.join(sorted(lines))}."
            )
        return line_key(asked)

    def plan(self, request: Request, quarter: int | None = None) -> "Plan":
        method = request.method or self.settings.method
        refuse_unknown([method], settings.METHODS, "method")
        as_of = self.latest_quarter(request) if quarter is None else quarter
        implied = next((load.regime for load in ledger.standing(self.loads, as_of) if load.regime), "generic")
        regime = request.regime or ("iran" if method == "published" else self.settings.regime or implied)
        seed = self.settings.seed if request.seed is None else request.seed
        rules = regimes.read(regime, self.home.root).with_tests(self.settings.own_tests)
        return Plan(self, as_of, method, self.line(request.line, as_of), rules, seed, request)

    def no_returns(self, quarter: int) -> str:
        earlier = [each for each in self.calendar if each < quarter]
        hint = f"The last before it is {quarters.label(max(earlier))}" if earlier else "They start later"
        return f"Nobody filed a return for {quarters.label(quarter)}. {hint}."


@dataclass(frozen=True)
class Plan:
    market: Market
    as_of: int
    method: str
    line: str
    regime: Regime
    seed: int
    request: Request

    @property
    def home(self) -> Home:
        return self.market.home

    @property
    def settings(self) -> Settings:
        return self.market.settings

    @property
    def period(self) -> str:
        return quarters.label(self.as_of)

    def at(self, quarter: int) -> "Plan":
        return replace(self, as_of=quarter)

    @cached_property
    def loads(self) -> list[Load]:
        return ledger.standing(self.market.loads, self.as_of)

    @property
    def simulated(self) -> bool:
        return any(load.simulated for load in self.loads)

    @cached_property
    def register(self) -> Register:
        return ledger.register(self.home, self.loads, self.market.entries)

    @cached_property
    def calendar(self) -> dict[int, bool]:
        return {quarter: is_full for quarter, is_full in self.market.calendar.items() if quarter <= self.as_of}

    @property
    def decisions(self) -> list[Decision]:
        return [decision for decision in self.market.decisions if decision.quarter <= self.as_of]

    @property
    def overrides(self) -> list[Override]:
        return [override for override in self.market.overrides if override.start <= self.as_of]

    @property
    def events(self) -> list[Event]:
        return [event for event in self.market.events if event.quarter <= self.as_of]

    @property
    def actions(self) -> list[Action]:
        return [action for action in self.market.actions if action.start is None or action.start <= self.as_of]

    @property
    def review_day(self) -> date:
        """When actions are judged: today or, once a later quarter has come, the last day that this pack served."""
        if self.as_of >= max(self.market.calendar, default=self.as_of):
            return self.market.today
        return min(self.market.today, quarters.last_day(self.as_of + 1))

    @property
    def recorded_settings(self) -> dict[str, Any]:
        """Those that shape results. The rest say only where and when to work, and may hold passwords."""
        shaping = {"market", "currency", "peers", "forecast", "watchlist", "tests", "ratios"}
        return self.settings.model_dump(include=shaping)

    @property
    def currency(self) -> str:
        return self.settings.currency or next((load.currency for load in self.loads if load.currency), "")

    @cached_property
    def inputs(self) -> dict[str, str]:
        """A digest of each kind of input, as of this quarter. A result is stale once one of them differs."""
        periods = sorted(each for each in ledger.period_digests(self.loads).items() if each[0] <= self.as_of)
        return {
            "returns": files.digest(periods, self.simulated),
            "register": files.digest(self.register.entries),
            "decisions": files.digest(self.decisions),
            "overrides": files.digest(self.overrides),
            "actions": files.digest([(action, action.state(self.review_day)) for action in self.actions]),
            "events": files.digest(self.events),
            "exposures": files.digest(self.market.exposures),
            "scenarios": files.digest(self.market.scenarios),
            "letters": files.digest(self.market.letter.hex(), self.settings.letters),
            "settings": files.digest(self.recorded_settings, self.regime, self.seed),
            "software": software_digest(),
        }

    @cached_property
    def ratios_key(self) -> str:
        """Of everything that the dbt models read."""
        data = [self.inputs[name] for name in ("returns", "register", "decisions", "scenarios")]
        data.append(files.digest(self.settings.own_ratios))
        regime = self.regime.minimum, self.regime.proxy
        return files.digest(software_digest(), data, self.as_of, self.method, self.line, regime, self.regime.tests)

    @cached_property
    def key(self) -> str:
        return files.digest(self.ratios_key, self.inputs, self.settings.tracking)
