"""Follows reasons to the cells that they cite, reads those in the original files, and works the figures out again."""

import csv
import re
from collections import defaultdict
from functools import cache

import pytest
from openpyxl.utils.cell import coordinate_to_tuple
from python_calamine import CalamineWorkbook

from solvigil.config import definitions, quarters
from solvigil.report.names import key
from solvigil.report.page import records
from solvigil.returns.items import IS_FLOW

UNITS = {"": 1, "m": 1e6, "bn": 1e9, "tn": 1e12}
AMOUNT = r"(?:[A-Z]{3} )?(-?[\d,.]+)(m|bn|tn|)"
PERCENT = r"(-?[\d,.]+)%"
QUOTIENTS = {
    "return_on_assets": ("net_profit", "total_assets"),
    "return_on_equity": ("net_profit", "equity"),
    "equity_to_assets": ("equity", "total_assets"),
    "liquid_assets_to_provisions": ("liquid_assets", "technical_provisions"),
    "liabilities_to_liquid_assets": ("total_liabilities", "liquid_assets"),
    "capital_to_liabilities": ("equity", "total_liabilities"),
    "current_ratio": ("current_assets", "current_liabilities"),
    "gross_premium_to_equity": ("gross_written_premium", "equity"),
    "net_premium_to_equity": ("net_written_premium", "equity"),
    "operating_expense_ratio": ("operating_expenses", "gross_written_premium"),
    "receivables_to_assets": ("premium_receivables", "total_assets"),
    "receivables_to_equity": ("premium_receivables", "equity"),
    "reinsurers_share_to_equity": ("reinsurers_share_of_provisions", "equity"),
}
CHANGES = {
    "change_in_equity": "equity",
    "premium_growth": "gross_written_premium",
    "change_in_net_premium": "net_written_premium",
}
# How the statement of each rule begins.
OPENINGS = {
    "under_minimum": "Solvency ratio.* under the minimum|Available capital is negative",
    "no_equity": "Equity is not positive",
    "likely_breach": r"\d+% chance",
    "silent": "No return since|Listed, but no return",
    "overdue": "No return since|Listed, but no return",
    "other_business_in_breach": "Its .* business",
    "under_watch_level": "Solvency ratio.* under the watch level",
    "loss_exceeds_surplus": "Lost ",
    "failed_tests": "Fails ",
    "impossible_figures": "Impossible figures",
    "worst_scores": "Among the worst scores",
    "short_reserves": "Reserves look",
    "weak_assets": "Illiquid assets are",
    "recent_breach": "Kept on watch",
}
# These rest on what no cell holds: an absence, the register, or an earlier list.
CELL_LESS = (
    "not in the files loaded",
    "register.csv",
    "no usable figures",
    "the watchlist of",
    "the previous watchlist",
)


@cache
def _rows(path, sheet):
    if path.suffix == ".csv":
        return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))
    return (
        CalamineWorkbook.from_path(path)
        .get_sheet_by_name(sheet, load_merged_cells=False)
        .to_python(skip_empty_area=False)
    )


def read_cell(folder, source):
    """A source may add cells up, as in returns.csv!J7+K7."""
    file, *sheet, cells = source.split("!")
    total = 0
    for sign, cell in re.findall(r"([+-]?)([A-Z]+\d+)", cells):
        row, column = coordinate_to_tuple(cell)
        text = str(_rows(folder / file, "!".join(sheet))[row - 1][column - 1]).replace(",", "").strip()
        total += float(f"{sign}1") * (0 if text in ("", "-") else float(text.replace("(", "-").strip(")")))
    return total


class Cited:
    """One reason's figures, and nothing else."""

    def __init__(self, rows, sector, is_yearly):
        self.sector = sector
        self.values, self.is_yearly = {}, is_yearly
        for row in rows:
            place = row["item"], quarters.parse(row["period"])
            self.values[place] = self.values.get(place, 0) + (row["value"] or 0)
        self.items = {item for item, _ in self.values}

    def get(self, item, quarter):
        """A balance, twelve months' flow, or failing that the year to date annualised."""
        if item == "equity" and item not in self.items:
            return self.get("total_assets", quarter) - self.get("total_liabilities", quarter)
        if item == "net_written_premium" and item not in self.items:
            return self.get("gross_written_premium", quarter) - self.get("ceded_premium", quarter)
        value, into_year = self.values[item, quarter], quarter % 4 + 1
        if not IS_FLOW[item] or into_year == 4 or self.is_yearly:
            return value
        if (item, quarter - into_year) in self.values:
            return value + self.values[item, quarter - into_year] - self.values[item, quarter - 4]
        return value * 4 / into_year

    def premium(self, quarter):
        bases = ("net_earned_premium", "net_written_premium", "gross_written_premium")
        return self.get(next(item for item in bases if (item, quarter) in self.values), quarter)

    def costs(self, quarter):
        """Claims and expenses, and the premium that they go over."""
        premium = self.premium(quarter)
        if "underwriting_profit" in self.items:
            costs = premium - self.get("underwriting_profit", quarter)
        else:
            items = self.items & {"net_claims_incurred", "operating_expenses", "net_commission"}
            costs = sum(self.get(item, quarter) for item in items)
        return costs, premium

    def capital(self, quarter, proxy):
        if "available_capital" in self.items:
            return self.get("available_capital", quarter), self.get("required_capital", quarter)
        proxy, liabilities = proxy.requirement(self.sector, ""), self.values.get(("total_liabilities", quarter), 0)
        years = [when for item, when in self.values if item == "net_earned_premium"]
        premium = self.get("net_earned_premium", max(years)) if years else 0
        return self.get("equity", quarter), max(
            proxy.floor, proxy.premium_share * premium, proxy.liability_share * liabilities
        )

    def life_ratio(self, name, quarter):
        premiums = {"net_earned_premium", "net_written_premium", "gross_written_premium"} & self.items
        premium = self.get(min(premiums, key=lambda item: (item[0] != "n", item)), quarter)
        outgo = self.items & {"surrenders", "benefits", "operating_expenses", "net_commission"}
        paid = 100 * sum(self.get(item, quarter) for item in outgo) / premium
        return paid if name == "surrender_ratio" else 100 - paid

    def by_accident_year(self, measure, quarter):
        cells = [(item.rpartition("_"), value) for (item, when), value in self.values.items() if when == quarter]
        return {year: value for (name, _, year), value in cells if name == measure}

    def booked(self, quarter):
        incurred, paid = (sum(self.by_accident_year(each, quarter).values()) for each in ("incurred", "paid"))
        return incurred - paid if incurred else self.get("net_claims_provision", quarter)

    def development(self, quarter, years):
        now, then = (self.by_accident_year("incurred", each) for each in (quarter, quarter - 4 * years))
        return sum(now[year] - then[year] for year in now.keys() & then.keys())

    def reserve_ratio(self, name, quarter):
        if name == "development_to_reserves":
            return 100 * self.development(quarter, 1) / self.booked(quarter - 4)
        if years := {"one_year_development_to_equity": 1, "two_year_development_to_equity": 2}.get(name):
            return 100 * self.development(quarter, years) / self.get("equity", quarter - 4 * years)
        premiums = [sum(self.by_accident_year("earned_premium", quarter - 4 * n).values()) for n in range(3)]
        shares = [(self.booked(quarter - 4 * n) + self.development(quarter, n)) / premiums[n] for n in (1, 2)]
        return 100 * (premiums[0] * sum(shares) / 2 - self.booked(quarter)) / self.get("equity", quarter)

    def ratio(self, name, quarter):
        if "development" in name or "deficiency" in name:
            return self.reserve_ratio(name, quarter)
        if name in QUOTIENTS:
            part, whole = (self.get(item, quarter) for item in QUOTIENTS[name])
            return 100 * part / whole
        if name == "illiquid_assets_to_equity":
            illiquid = self.get("total_assets", quarter) - self.get("liquid_assets", quarter)
            return 100 * illiquid / self.get("equity", quarter)
        if name in CHANGES:
            return 100 * self.get(CHANGES[name], quarter) / self.get(CHANGES[name], quarter - 4) - 100
        if name in ("surrender_ratio", "net_cash_flow_ratio"):
            return self.life_ratio(name, quarter)
        costs, premium = self.costs(quarter)
        if name == "expense_ratio" and "net_claims_incurred" in self.items:
            costs -= self.get("net_claims_incurred", quarter)
        if name == "two_year_operating_ratio":
            earlier_costs, earlier_premium = self.costs(quarter - 4)
            income = self.get("investment_income", quarter) + self.get("investment_income", quarter - 4)
            costs, premium = costs + earlier_costs - income, premium + earlier_premium
        return 100 * costs / premium


def _agrees(worked_out, digits, unit=""):
    stated = float(digits.replace(",", "")) * UNITS[unit]
    assert worked_out == pytest.approx(stated, abs=0.51 * UNITS[unit] * (0.2 if "." in digits else 1))


def _stated_figures(words, cited, plan):
    """Checks each figure in a reason's words, and returns how many there were."""
    regime, checked = plan.regime, 0
    named = [quarters.parse(period) for period in re.findall(r"\d{4}Q\d", words)]
    if match := re.search(rf"[Ss]olvency ratio(?: \(proxy\)| of)? {PERCENT}", words):
        available, required = cited.capital(named[-1 if "chance" in words else 0], regime.proxy)
        _agrees(100 * available / required, match[1])
        return 1
    if match := re.search(rf"(?:: {AMOUNT} booked in|reserves of {AMOUNT} in)", words):
        _agrees(cited.booked(named[0]), *(match.groups()[:2] if match[1] else match.groups()[2:]))
        return 1
    if match := re.match(rf"(Equity is not positive|Available capital is negative): {AMOUNT} in", words):
        _agrees(cited.get("equity" if match[1][0] == "E" else "available_capital", named[0]), *match.groups()[1:])
        return 1
    if match := re.match(rf"Lost {AMOUNT} in .* more than the {AMOUNT} that", words):
        available, required = cited.capital(named[0], regime.proxy)
        _agrees(-cited.get("net_profit", named[0]), match[1], match[2])
        _agrees(available - required * regime.minimum / 100, match[3], match[4])
        return 2
    if match := re.search(rf"Illiquid assets are {PERCENT} of equity(?:, and liabilities {PERCENT})?", words):
        _agrees(cited.ratio("illiquid_assets_to_equity", named[0]), match[1])
        if match[2]:
            _agrees(cited.ratio("liabilities_to_liquid_assets", named[0]), match[2])
        return 1
    if match := re.match(rf"Paid (claims of )?{PERCENT} of .* by ([\d,]+) points", words):
        paid, incurred = (cited.get(item, named[0]) for item in ("net_claims_paid", "net_claims_incurred"))
        _agrees(100 * paid / (cited.premium(named[0]) if match[1] else incurred), match[2])
        _agrees(100 * (paid - incurred) / cited.premium(named[0]), match[3])
        return 2
    if re.search("[Ii]n breach in|^Its .* business", words):
        if "available_capital" in cited.items or (regime.proxy and cited.get("equity", named[0]) > 0):
            available, required = cited.capital(named[0], regime.proxy)
            assert available <= 0 or 100 * available / required < regime.minimum
        else:
            assert cited.get("equity", named[0]) <= 0
        return 1
    for name in definitions.RATIOS:
        pattern = rf"(?:^|[:,] ){re.escape(definitions.label(name))} {PERCENT}(?: in (\d{{4}}Q\d))?"
        if match := re.search(pattern, words, re.IGNORECASE):
            unnamed = plan.as_of if words.startswith("Fails") else named[0]
            _agrees(cited.ratio(name, quarters.parse(match[2]) if match[2] else unnamed), match[1])
            checked += 1
    return checked


def _follow(reason, rows, queries, plan, is_yearly):
    words, periods = reason["reason"], {row["period"] for row in rows}
    if re.search("[Mm]issed .* in the last year|No return since|no return with figures", words):
        assert all(row["is_empty"] for row in rows), "a return that was filed is no sign of a missing one"
        return 0
    if re.search("[Uu]nresolved errors|quarantined or excluded", words):
        queries = queries.query("severity != 'warning'")
        own = queries[(queries["current_name"] == reason["insurer"]) & queries["period"].map(words.__contains__)]
        assert set(reason["source"].split("; ")) <= set(own["source"])
        return 0
    if not rows:
        assert reason["source"].startswith(CELL_LESS)
        return 0
    assert not any(row["is_empty"] for row in rows)
    assert {row["source"] for row in rows} == set(reason["source"].split("; "))
    if words.startswith("Impossible"):
        assert periods == set(re.findall(r"\d{4}Q\d", words))
        for period in periods:
            values = [row["value"] for row in rows if row["period"] == period]
            assert min(values) < 0 or (0 in values and any(values)) or "impossible balance" in words
        return len(periods)
    other = re.match(r"Its (\w+) business", words)
    checked = _stated_figures(words, Cited(rows, other[1] if other else reason["sector"], is_yearly), plan)
    assert checked or not re.search(r"\d%", words), "a figure that this test cannot work out"
    return checked


def follow_every_reason(tables, plan, folder, unit=1, is_yearly=False):
    """Returns how many stated figures it worked out."""
    for row in records(tables["watchlist"].dropna(subset="rule")):
        assert re.match(f"{OPENINGS[row['rule']]}|Stays listed|In breach in", row["reasons"]), row["reasons"]
    checked, faults, citations = 0, [], defaultdict(list)
    for row in records(tables["citations"]):
        citations[key(row), row["position"]].append(row)
    for reason in records(tables["reasons"]):
        rows = citations[key(reason), reason["position"]]
        try:
            for row in rows:
                assert abs(row["filed_value"]) == pytest.approx(abs(unit * read_cell(folder, row["source"])), abs=1)
            checked += _follow(reason, rows, tables["queries"], plan, is_yearly)
        except (AssertionError, KeyError, StopIteration) as fault:
            faults.append(f"{reason['insurer']}: {reason['reason']} ({reason['source']}): {fault!r}")
    assert not faults, "\n".join([f"{len(faults)} reasons", *faults[:10]])
    return checked
