"""Work that serves several quarters: the yearly fits, and what earlier quarters knew and concluded."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from typing import Any

import joblib

from ml.parallel import spread
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.plan.software import software_digest


def _answer(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


class Memo:
    def __init__(self, home: Home) -> None:
        self._memory = joblib.Memory(home / "cache" / ".memo", verbose=0)
        self._answer = self._memory.cache(_answer, ignore=["compute"])

    def forget(self, days: int) -> None:
        """Drop the answers that have lain unused for so long."""
        self._memory.reduce_size(age_limit=timedelta(days))

    def get(self, inputs: Any, compute: Callable[[], Any]) -> Any:
        """What `compute` gives, which must depend on `inputs` alone."""
        return self._answer(files.digest(software_digest(), inputs), compute)

    def spread(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], label: str) -> list[Any]:
        """Run side by side the jobs that have no answer yet. Workers need no access to the home."""
        # Each argument is hashed alone, because a pickle also records which objects are shared.
        keys = [files.digest(software_digest(), function.__name__, list(map(joblib.hash, job))) for job in jobs]
        by_key = dict(zip(keys, jobs, strict=True))
        missing = [key for key in by_key if not self._answer.check_call_in_cache(key, None)]
        fresh = dict(zip(missing, spread(function, [by_key[key] for key in missing], label), strict=True))
        return [
            self._answer(key, partial(fresh.get, key) if key in fresh else partial(function, *by_key[key]))
            for key in keys
        ]
