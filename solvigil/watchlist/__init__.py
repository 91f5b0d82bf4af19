"""The watchlist: a score that can be recomputed by hand, statuses by rule, and reasons in an analyst's words."""
