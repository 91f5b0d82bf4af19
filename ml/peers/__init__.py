"""Peer groups: scale ratios, fuse them with an LSTM, and cluster the trajectories by DTW."""

import lazy_loader

# The modules named in __init__.pyi load at first use, so a market with no peer groups never imports PyTorch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
