"""Small markets built by hand, and their watchlists."""

import numpy as np
import pandas as pd

from tests.helpers import ranked

BALANCES = ["total_assets", "total_liabilities", "liquid_assets", "equity", "available_capital", "required_capital"]
FLOWS = ["gross_written_premium", "net_earned_premium", "net_claims_incurred", "operating_expenses", "net_profit"]
PERIODS = [f"{year}Q{quarter}" for year in (2022, 2023) for quarter in (1, 2, 3, 4)]


def returns(insurer, ratios, periods=PERIODS, margin=0.1):
    """A profitable insurer's returns at these solvency ratios, each for its own period. None is a return not filed."""
    random, rows = np.random.default_rng(list(insurer.encode())), []
    for period, ratio in zip(periods, ratios, strict=False):
        premium, required = random.uniform(0.98, 1.02, 2) * 1e6
        if ratio is not None:
            equity, liabilities = required * ratio / 100, 3 * premium
            assets = equity + liabilities
            flows = [premium, 0.9 * premium, (0.7 - margin) * premium, 0.2 * premium, margin * premium]
            rows.append([insurer, period, *flows, assets, liabilities, 0.9 * assets, equity, equity, required])
    return pd.DataFrame(rows, columns=["insurer", "period", *FLOWS, *BALANCES])


def sound(count, periods=PERIODS):
    return pd.concat([returns(f"Sound {n}", [240 + 3 * n] * len(periods), periods) for n in range(count)])


def watchlist(home, period=None, **choices):
    return ranked(home, period, **choices).tables["watchlist"].set_index("insurer")
