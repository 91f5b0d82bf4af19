"""Groups numbered by health and named from their ratios."""

from collections.abc import Sequence

import numpy as np

NOTABLE = 0.35  # robust deviations from the market's median


def describe(scaled: np.ndarray, labels: np.ndarray, health: np.ndarray, names: Sequence[str]) -> dict[int, str]:
    """Each group's label, healthiest first. A label names the ratios that set the group apart."""
    profiles = {
        int(group): np.nan_to_num(np.nanmedian(scaled[labels == group], axis=(0, 1)))
        for group in np.unique(labels[labels >= 0])
    }
    described: dict[int, str] = {}
    for group in sorted(profiles, key=lambda group: -profiles[group] @ health):
        profile = profiles[group]
        traits = [
            f"{'very ' * bool(abs(profile[i]) > 1.5)}{'high' if profile[i] > 0 else 'low'} {names[i].lower()}"
            for i in np.argsort(-np.abs(profile), kind="stable")
            if abs(profile[i]) >= NOTABLE
        ]
        options = [", ".join(traits[:count]).capitalize() or "Near the market's median" for count in (2, 3, 4)]
        fresh = (option for option in options if option not in described.values())
        described[group] = next(fresh, f"{options[0]} ({len(described) + 1})")
    return described
