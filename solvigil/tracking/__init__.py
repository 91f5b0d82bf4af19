"""Runs, models and champions in MLflow."""
