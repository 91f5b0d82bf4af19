"""How long before each event a ranking listed the insurer, and how often it listed one in vain."""

import numpy as np
import pandas as pd

from ml.failures.outcomes import HORIZON
from ml.failures.rankings import Rankings

YEAR = 4


def warnings(rows: pd.DataFrame, rankings: Rankings, events: pd.DataFrame) -> pd.DataFrame:
    """A row for each ranking and each event that can be judged, under the event's index. `rows` are in time order.

    An event can be judged if its insurer was ranked in the year before it. `first_listed` starts the unbroken spell
    that ran up to the event. `looked_sound` is as of the first ranking in the two years before.
    """
    found, quarters = [], rows["quarter"].to_numpy()
    places = rows.groupby("insurer").indices
    for index, insurer, quarter in events[["insurer", "quarter"]].itertuples():
        before = [place for place in places.get(insurer, []) if quarters[place] < quarter]
        if not before or quarters[before[-1]] < quarter - YEAR:
            continue
        first_in_view = next(place for place in before if quarters[place] >= quarter - HORIZON)
        a_year_before = [place for place in before if quarters[place] <= quarter - YEAR][-1:]
        spells = rankings.listed.iloc[before[::-1]].cummin().sum()
        for ranking, spell in spells.items():
            first_listed = quarters[before[-spell]] if spell else np.nan
            found.append(
                {
                    "index": index,
                    "insurer": insurer,
                    "ranking": ranking,
                    "first_listed": first_listed,
                    "quarters_ahead": quarter - first_listed,
                    "was_listed": rankings.listed[ranking].iloc[a_year_before].mean(),
                    "position": rankings.positions[ranking].iloc[a_year_before].mean(),
                    "looked_sound": rows["looked_sound"].iloc[first_in_view],
                }
            )
    numbers = dict.fromkeys(["first_listed", "quarters_ahead", "was_listed", "position"], float)
    columns = {"index": int, "insurer": str, "ranking": str, "looked_sound": bool, **numbers}
    return pd.DataFrame(found, columns=list(columns)).astype(columns).set_index("index")


def summary(rows: pd.DataFrame, rankings: Rankings, found: pd.DataFrame) -> pd.DataFrame:
    """A row for each ranking. A count is undefined, and not zero, where nothing could yet be counted."""
    is_judged, results = rows["failed"].notna(), []
    for ranking, listed in rankings.listed.items():
        own = found[found["ranking"] == ranking]
        result = {"ranking": ranking, "events": len(own)}
        if len(own):
            result["missed"] = own["first_listed"].isna().sum()
            result["median_quarters_ahead"] = own["quarters_ahead"].dropna().median()
            result["listed_a_year_ahead"] = 100 * own["was_listed"].mean()
            result["mean_position_a_year_ahead"] = np.nan if ranking == "watchlist" else 100 * own["position"].mean()
        if is_judged.any():
            in_vain = rows.loc[listed & rows["failed"].eq(0), "insurer"]
            result["alarms"] = (listed & is_judged).sum()
            result["false_alarms"], result["insurers_falsely_listed"] = len(in_vain), in_vain.nunique()
        results.append(result)
    columns = {"ranking": "str", "events": "Int64", "missed": "Int64"}
    columns |= dict.fromkeys(["median_quarters_ahead", "listed_a_year_ahead", "mean_position_a_year_ahead"], "float")
    columns |= dict.fromkeys(["alarms", "false_alarms", "insurers_falsely_listed"], "Int64")
    return pd.DataFrame(results, columns=list(columns)).astype(columns)
