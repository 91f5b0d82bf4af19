"""Simulated insurers' books, quarter by quarter, with balance sheets that balance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MODELS = pd.DataFrame(
    [
        ("commercial", 0.54, 0.28, 0.35, 3.0, 0.80),
        ("health", 0.83, 0.13, 0.05, 1.9, 0.78),
        ("motor", 0.70, 0.34, 0.15, 1.7, 0.58),
        ("micro", 0.38, 0.54, 0.10, 2.3, 0.66),
        ("mutual", 0.72, 0.17, 0.20, 4.5, 0.88),
        ("price-led", 0.92, 0.22, 0.25, 1.4, 0.52),
    ],
    columns=["name", "loss", "expense", "ceded", "solvency", "liquid"],
).set_index("name")

SEASON = np.array([1.25, 0.9, 0.95, 0.9])
CLOSED_AT = 0.7  # the solvency ratio at which an insurer in trouble is shut
WARM_UP = 12
TRUTHS = ["true_claims", "settled"]  # in the books, and in no return


@dataclass(frozen=True)
class Fates:
    model: np.ndarray
    fate: np.ndarray
    turn: np.ndarray  # the step at which the fate begins


def _holdings(liquid: np.ndarray, fixed: np.ndarray, taste: np.ndarray) -> dict[str, np.ndarray]:
    """What liquid and fixed assets are made of. Each row of `taste` runs from 0 to 1 across insurers."""
    for_shares, for_property, for_relatives = taste
    return {
        "government_bonds": liquid * (0.65 - 0.3 * for_shares),
        "quoted_shares": liquid * 0.3 * for_shares**2,
        "property": fixed * (0.2 + 0.3 * for_property),
        "related_party_investments": fixed * 0.2 * for_relatives,
        "unquoted_shares": fixed * 0.1 * for_shares,
        "intangible_assets": fixed * 0.04,
        "other_receivables": fixed * 0.1,
        "other_assets": fixed * (0.36 - 0.2 * for_relatives - 0.1 * for_shares),
    }


def keep_accounts(
    fates: Fates, quarters: int, first: int, random: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    """Each quarter's own flows and closing balances, and the step at which each insurer failed (or -1)."""
    count, model = len(fates.model), MODELS.iloc[fates.model]

    def noise(deviation: float | np.ndarray) -> np.ndarray:
        return deviation * random.standard_normal(count)

    loss, expense = model["loss"].to_numpy() + noise(0.015), model["expense"].to_numpy() + noise(0.01)
    ceded, liquid = model["ceded"].to_numpy(), model["liquid"].to_numpy() + noise(0.02)
    target, volume = model["solvency"].to_numpy() * np.exp(noise(0.08)), 1e8 * np.exp(noise(1.0))
    volatility = 0.03 * np.exp(noise(0.35))
    # A decline is some mix of underpriced growth and premium that is never collected.
    underpricing = random.uniform(0, 1, count)
    taste = random.spawn(1)[0].uniform(0, 1, (3, count))
    written = [volume * (1 - ceded)] * 4
    provision, equity, cycle = 1.2 * loss * written[0], target * written[0] * 1.2, np.zeros(count)
    # Losses can be hidden only where claims take years to pay.
    hides = fates.fate == "hides losses"
    settled, hole = np.where(hides, 0.12, 0.45), np.zeros(count)
    provision = np.where(hides, 6 * provision, provision)
    paid_capital, failed, rows = 0.4 * equity, np.full(count, -1), []

    for step in range(-WARM_UP, quarters):
        decline = np.where(fates.fate == "slow failure", np.clip((step - fates.turn + 1) / 8, 0, 2), 0)
        shocked = (fates.fate == "sudden failure") & (step == fates.turn)
        volume = volume * np.exp(0.012 + noise(0.015) + 0.05 * decline * underpricing)
        gross = volume * SEASON[(first + step) % 4]
        written = [*written[1:], gross * (1 - ceded)]
        earned, cycle = np.mean(written, axis=0), 0.7 * cycle + noise(volatility / 2)
        claims = (
            earned * (loss + cycle + noise(volatility) + 0.25 * decline * underpricing).clip(0.05)
            + 0.9 * shocked * equity
        )
        hidden = np.where(hides & (step >= fates.turn), 0.46 * earned, 0)
        hole = hole + hidden
        paid = settled * (provision + hole + claims)
        provision = provision + claims - paid
        costs = earned * (expense + noise(0.008))
        unearned = 0.875 * written[3] + 0.625 * written[2] + 0.375 * written[1] + 0.125 * written[0]
        reinsured = provision * ceded / (1 - ceded)
        income = (equity + provision + unearned) * liquid * (0.01 + noise(0.002))
        result = earned - claims - costs
        before_tax = result + income - 0.2 * decline * (1 - underpricing) * earned
        profit = before_tax - 0.25 * before_tax.clip(0)
        required = 1.0 * earned + 0.25 * (provision - 0.5 * shocked * equity).clip(0)
        # Owners move capital towards their target. Those of a failing insurer take dividends and add nothing.
        owners = 0.3 * (target * required - equity - profit) + noise(0.03) * equity
        owners = np.where((decline > 0) | shocked, np.minimum(owners, -0.9 * profit.clip(0)), owners)
        equity = equity + profit + owners if step > 4 - WARM_UP else target * required

        payables, loans = 0.3 * gross * ceded + 0.2 * costs * (1 + 6 * decline * (1 - underpricing)), 0.1 * earned
        technical = provision + reinsured + unearned
        liabilities = technical + payables + loans
        assets = liabilities + equity
        stuck = 0.22 * decline * (1 - underpricing)
        own = assets - reinsured
        liquid_assets = own * (liquid * (1 - stuck) + noise(0.008))
        receivables = own * (0.4 * (1 - liquid) + liquid * stuck) * np.exp(noise(0.03))
        current = liquid_assets + receivables
        books = {
            "gross_written_premium": gross,
            "gross_direct_premium": 0.97 * gross,
            "inward_reinsurance_premium": 0.03 * gross,
            "ceded_premium": gross * ceded,
            "net_written_premium": written[3],
            "net_earned_premium": earned,
            "gross_claims_paid": paid / (1 - ceded),
            "net_claims_paid": paid,
            "gross_claims_incurred": claims / (1 - ceded),
            "net_claims_incurred": claims,
            "net_commission": 0.35 * costs,
            "operating_expenses": 0.65 * costs,
            "underwriting_profit": result,
            "investment_income": income,
            "profit_before_tax": before_tax,
            "net_profit": profit,
            "total_assets": assets,
            "total_liabilities": liabilities,
            "equity": equity,
            "paid_capital": paid_capital,
            "cash": 0.15 * liquid_assets * np.exp(noise(0.15)),
            "liquid_assets": liquid_assets,
            "invested_assets": liquid_assets + 0.25 * (own - current),
            "current_assets": current,
            "non_current_assets": assets - current,
            "current_liabilities": payables + unearned + 0.6 * provision,
            "long_term_liabilities": loans,
            "tangible_assets": 0.5 * (own - current),
            "premium_receivables": receivables,
            "reinsurance_payables": 0.3 * gross * ceded,
            "total_payables": payables,
            "technical_provisions": technical,
            "gross_claims_provision": provision + reinsured,
            "net_claims_provision": provision,
            "reinsurers_share_of_provisions": reinsured,
            "available_capital": equity - 0.05 * receivables,
            "required_capital": required,
            "true_claims": claims + hidden,
            "settled": settled,
            **_holdings(liquid_assets, own - current, taste),
        }
        absent = ((fates.fate == "enters") & (step < fates.turn)) | ((fates.fate == "exits") & (step >= fates.turn))
        filing = ~absent & (failed < 0)
        if step >= 0:
            rows.append(pd.DataFrame({"insurer": np.arange(count), "quarter": first + step, **books})[filing])
            failed[filing & ((decline > 0) | shocked) & (books["available_capital"] < CLOSED_AT * required)] = step
    return pd.concat(rows, ignore_index=True), failed
