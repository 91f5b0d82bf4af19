"""The jobs that the command line, the UI, the schedule and the sensor all launch."""

import dagster as dg

_LOAD, _BACKTEST = dg.AssetSelection.assets("figures"), dg.AssetSelection.assets("backtest")

load_job = dg.define_asset_job("load", _LOAD.without_checks(), description="Load files from the inbox.")
quarter_job = dg.define_asset_job(
    "quarter", dg.AssetSelection.all() - _LOAD - _BACKTEST, description="One quarter, from checks to the pack."
)
backtest_job = dg.define_asset_job("replay", _BACKTEST, description="Backtest the forecast and the watchlist.")
