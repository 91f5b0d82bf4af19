"""What people have recorded, set against the list: overrides, actions, the register's marks and exposures."""

from dataclasses import dataclass, field

import pandas as pd

from solvigil.config import quarters
from solvigil.plan import Plan
from solvigil.returns import sectors
from solvigil.returns.businesses import Businesses
from solvigil.returns.decisions import STATUSES
from solvigil.watchlist.ranking import LISTED

OVERRIDE = ["override_status", "override_reason", "override_owner", "override_expires"]
COLUMNS = [*OVERRIDE, "decided_status", "previous_decided_status", "condition", "exposure"]


@dataclass
class Names:
    """Finds the insurer that somebody meant, under any spelling or former name."""

    businesses: Businesses
    remarks: list[str] = field(default_factory=list)

    def find(self, written: str, sector: str, entry: str) -> str:
        """A name that matches nobody stays as it was written, and is remarked on."""
        insurer = self.businesses.find(written, sector)
        if insurer is None and (remark := f"The {entry} for '{written}' matches no insurer.") not in self.remarks:
            self.remarks.append(remark)
        return insurer or sectors.label(written, sector or sectors.GENERAL)


def overrides(names: Names, plan: Plan) -> pd.DataFrame:
    """Every override that has begun, in the file's order."""
    rows = [
        (
            names.find(each.insurer, each.sector, "override"),
            each.status,
            each.reason,
            each.owner,
            each.start,
            each.expires,
        )
        for each in plan.overrides
    ]
    table = pd.DataFrame(rows, columns=["insurer", "status", "reason", "owner", "from", "expires"])
    return table.assign(**table[["from", "expires"]].map(quarters.label)).astype("str")


def _in_force(overrides: pd.DataFrame, period: str, insurers: pd.Series) -> pd.DataFrame:
    """For each of the insurers, the last override in the file that holds in that period."""
    held = overrides[(overrides["from"] <= period) & (period <= overrides["expires"])]
    return held.drop_duplicates("insurer", keep="last").set_index("insurer").reindex(insurers).set_axis(insurers.index)


def decided(table: pd.DataFrame, overrides: pd.DataFrame, previous: str | None, plan: Plan) -> pd.DataFrame:
    """The list with the committee's status beside the computed one, now and in the quarter before."""
    now = _in_force(overrides, plan.period, table["insurer"])
    before = _in_force(overrides, previous or "", table["insurer"])
    table = table.join(now.add_prefix("override_")[OVERRIDE])
    table["decided_status"] = now["status"].fillna(table["status"])
    table["previous_decided_status"] = before["status"].fillna(table["previous_status"])

    since = now["from"].where(now["status"].isin(LISTED)).map(quarters.parse, na_action="ignore").astype(float)
    spell = (plan.as_of - since + 1).fillna(0).astype(int)
    table["quarters_listed"] = table["quarters_listed"].clip(lower=spell)

    conditions = [plan.register.condition(insurer, plan.as_of) for insurer in table["insurer"]]
    return table.assign(condition=pd.Series(conditions, table.index, "str"))


def actions(names: Names, plan: Plan) -> pd.DataFrame:
    """The longest overdue first."""
    rows = [
        (
            names.find(each.insurer, each.sector, "action") if each.insurer else None,
            each.action,
            each.owner,
            each.due.isoformat(),
            each.state(plan.review_day),
        )
        for each in sorted(plan.actions, key=lambda action: action.due)
    ]
    return pd.DataFrame(rows, columns=["insurer", "action", "owner", "due", "state"], dtype="str")


def exposures(table: pd.DataFrame, names: Names, plan: Plan) -> pd.DataFrame:
    """A row for each counterparty. One with a composite counts once: with the business named, or else the graver."""
    concern = table.set_index("insurer")["decided_status"].map(STATUSES.index)
    rows = []
    for each in plan.market.exposures:
        own = names.businesses.by_sector(each.insurer)
        gravest = min(sorted(own), key=lambda sector: concern.get(own[sector], len(STATUSES)), default="")
        rows.append((names.find(each.insurer, each.sector or gravest, "exposure"), each.exposure, each.limit))
    found = pd.DataFrame(rows, columns=["insurer", "exposure", "limit"])
    found = found.astype({"insurer": "str", "exposure": float, "limit": float})
    # Several contracts with one insurer add up, and the tightest limit stated is the one that binds.
    return found.groupby("insurer", as_index=False).agg({"exposure": "sum", "limit": "min"})
