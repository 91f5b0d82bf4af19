"""The jobs that the command line, the UI, the schedule and the sensor all launch."""

import dagster as dg

_LOAD = dg.AssetSelection.assets("figures")

load_job = dg.define_asset_job("load", _LOAD.without_checks(), description="Load files from the inbox.")
quarter_job = dg.define_asset_job(
    "quarter",
    dg.AssetSelection.assets("publication").upstream() - _LOAD,
    description="One quarter, from checks to the pack.",
)
papers_job = dg.define_asset_job(
    "papers",
    dg.AssetSelection.assets("papers_publication").upstream() - _LOAD,
    description="Both papers' methods as they were published.",
)
backtest_job = dg.define_asset_job("replay", ["backtest"], description="Backtest the forecast and the watchlist.")

BY_METHOD = {"supervisory": quarter_job, "published": papers_job}
