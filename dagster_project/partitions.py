"""One partition for each quarter in which somebody filed, keyed as `2023Q4`."""

import dagster as dg

from solvigil import quarters
from solvigil.plan import Market

QUARTERS = dg.DynamicPartitionsDefinition(name="quarter")


def follow_returns(instance: dg.DagsterInstance, market: Market) -> None:
    """Dagster lists partitions in the order they were added, so those after a newly loaded quarter are added again."""
    wanted = [quarters.label(quarter) for quarter in market.calendar]
    with market.home.lock("partitions"):
        held = list(instance.get_dynamic_partitions("quarter"))
        same = next(
            (n for n, (a, b) in enumerate(zip(held, wanted, strict=False)) if a != b), min(len(held), len(wanted))
        )
        for key in held[same:]:
            instance.delete_dynamic_partition("quarter", key)
        if wanted[same:]:
            instance.add_dynamic_partitions("quarter", wanted[same:])
