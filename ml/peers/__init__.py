"""Peer groups: scale ratios, fuse them with an LSTM, and cluster the trajectories by DTW."""
