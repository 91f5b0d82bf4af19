"""The stages of a run, as functions from frames to frames. They neither plot, store nor log."""
