"""Learning from a market's own failures, and scoring warnings against them."""
