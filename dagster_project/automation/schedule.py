"""The quarterly schedule, a set number of days after each quarter ends."""

from datetime import UTC, datetime, time, timedelta

import dagster as dg

from dagster_project.jobs import BY_METHOD
from dagster_project.partitions import follow_returns
from solvigil import UserError
from solvigil.config import quarters
from solvigil.config.settings import Settings
from solvigil.home.folder import Home
from solvigil.plan import Market

NAME = "quarterly"
HOUR = 6


def tick_time(quarter: int, settings: Settings) -> datetime:
    day = quarters.first_day(quarter + 1) + timedelta(settings.schedule.days_after_quarter_end - 1)
    return datetime.combine(day, time(HOUR), UTC)


def last_due(moment: datetime, settings: Settings) -> int:
    """The quarter of the latest tick up to this moment."""
    quarter = quarters.of_date(moment.date())
    while tick_time(quarter, settings) > moment:
        quarter -= 1
    return quarter


def is_running(instance: dg.DagsterInstance) -> bool:
    states = instance.all_instigator_state()
    return all(state.is_running for state in states if state.instigator_name == NAME)


def quarterly(settings: Settings) -> dg.ScheduleDefinition:
    dates = [tick_time(4 * 2025 + quarter, settings) for quarter in range(4)]

    @dg.schedule(
        name=NAME,
        job=BY_METHOD[settings.method],
        cron_schedule=[f"0 {HOUR} {day.day} {day.month} *" for day in dates],
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description=f"Runs each quarter at 06:00 UTC, {settings.schedule.days_after_quarter_end} days after it ends.",
    )
    def tick(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        # A day's grace, because a leap year moves these dates by one.
        quarter = last_due(context.scheduled_execution_time + timedelta(1), settings)
        try:
            market = Market.read(Home.at())
        except UserError as error:
            return dg.SkipReason(str(error))
        if quarter not in market.calendar:
            return dg.SkipReason(market.no_returns(quarter))
        follow_returns(context.instance, market)
        return dg.RunRequest(partition_key=quarters.label(quarter))

    return tick
