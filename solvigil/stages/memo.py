"""Work that serves several quarters: the yearly fits, and what earlier quarters knew and concluded."""

import pickle
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import timedelta
from functools import partial
from threading import Lock
from typing import Any

import joblib

from ml.parallel import in_threads
from solvigil.home import files
from solvigil.home.folder import Home
from solvigil.plan.software import software_digest


def _answer(key: str, compute: Callable[[], Any]) -> Any:
    return compute()


def _packed(function: Callable[..., Any], *job: Any) -> bytes:
    """joblib's own pickler is written in Python, and takes longer over a fitted model than some take to fit."""
    return pickle.dumps(function(*job))


class Memo:
    def __init__(self, home: Home) -> None:
        self._memory = joblib.Memory(home / "cache" / ".memo", verbose=0)
        self._answer = self._memory.cache(_answer, ignore=["compute"])
        self._locks: dict[str, Lock] = {}

    def forget(self, days: int) -> None:
        """Drop the answers that have lain unused for so long."""
        self._memory.reduce_size(age_limit=timedelta(days))

    def get(self, inputs: Any, compute: Callable[[], Any]) -> Any:
        """What `compute` gives, which must depend on `inputs` alone."""
        return self._get(files.digest(software_digest(), inputs), compute)

    def spread(self, function: Callable[..., Any], jobs: Sequence[tuple[Any, ...]], label: str) -> list[Any]:
        """Run side by side the jobs that have no answer yet. A cluster's workers need no access to the home."""
        # Each argument is hashed alone, because a pickle also records which objects are shared.
        keys = [files.digest(software_digest(), function.__name__, list(map(joblib.hash, job))) for job in jobs]
        by_key = dict(zip(keys, jobs, strict=True))
        work = partial(_packed, function)
        with ExitStack() as claims:
            missing = [key for key in by_key if self._claim(key, claims)]
            fresh = dict(zip(missing, in_threads(work, [by_key[key] for key in missing], label), strict=True))
            for key in fresh:
                self._answer(key, partial(fresh.get, key))
        return [pickle.loads(fresh.get(key) or self._get(key, partial(work, *by_key[key]))) for key in keys]

    def _get(self, key: str, compute: Callable[[], Any]) -> Any:
        with self._locks.setdefault(key, Lock()):
            return self._answer(key, compute)

    def _claim(self, key: str, claims: ExitStack) -> bool:
        """Whether this thread is to compute the answer, since there is none and no other is at work on it."""
        lock = self._locks.setdefault(key, Lock())
        if self._answer.check_call_in_cache(key, None) or not lock.acquire(blocking=False):
            return False
        claims.callback(lock.release)
        return True
