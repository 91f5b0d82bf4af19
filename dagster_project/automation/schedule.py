"""The quarterly schedule, a set number of days after each quarter ends."""

from datetime import timedelta

import dagster as dg

from dagster_project.jobs import BY_METHOD
from dagster_project.partitions import follow_returns
from solvigil import UserError
from solvigil.config import quarters
from solvigil.config.settings import Settings
from solvigil.home.folder import Home
from solvigil.plan import Market


def quarterly(settings: Settings) -> dg.ScheduleDefinition:
    days = settings.schedule.days_after_quarter_end
    dates = [quarters.first_day(4 * 2025 + quarter) + timedelta(days - 1) for quarter in range(4)]

    @dg.schedule(
        name="quarterly",
        job=BY_METHOD[settings.method],
        cron_schedule=[f"0 6 {day.day} {day.month} *" for day in dates],
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description=f"Runs each quarter at 06:00 UTC, {days} days after it ends.",
    )
    def tick(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        # A day's grace, because a leap year moves these dates by one.
        quarter = quarters.of_date(context.scheduled_execution_time.date() - timedelta(days - 2)) - 1
        try:
            market = Market.read(Home.at())
        except UserError as error:
            return dg.SkipReason(str(error))
        if quarter not in market.calendar:
            return dg.SkipReason(market.no_returns(quarter))
        follow_returns(context.instance, market)
        return dg.RunRequest(partition_key=quarters.label(quarter))

    return tick
