"""Dagster's SQLite event log, with its index kept open. The files are the same as Dagster's own."""

from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage


class EventLog(SqliteEventLogStorage):
    """Each asset makes several queries, and Dagster would build an engine for every one.

    A run's own log is still closed after each event, because that is how the UI sees it change.
    """

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "EventLog":
        return cls(inst_data=inst_data, **config_value)

    @cached_property
    def _index(self) -> sqlalchemy.Engine:
        return sqlalchemy.create_engine(self.conn_string_for_shard("index"), connect_args={"timeout": 60})

    def index_connection(self) -> AbstractContextManager[sqlalchemy.Connection]:
        return self._index.begin()

    def has_table(self, table_name: str) -> bool:
        return sqlalchemy.inspect(self._index).has_table(table_name)

    def dispose(self) -> None:
        super().dispose()
        self._index.dispose()
