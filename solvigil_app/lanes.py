"""A backfill's quarters in several processes at once. No quarter reads another's results, so any order will do."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from tqdm import tqdm

from solvigil import UserError
from solvigil.config.settings import Compute
from solvigil_app.errors import explanation

# A lane costs a process's imports and a run's memory, so there are few and each has several quarters.
MAX_LANES, MIN_QUARTERS = 4, 2

Quarter = Callable[[], None]


def _cores() -> int:
    from joblib import cpu_count

    return cpu_count()


def count(quarters: int, compute: Compute) -> int:
    if compute.cluster or quarters < 2 * MIN_QUARTERS:
        return 1
    return min(compute.workers or _cores(), MAX_LANES, quarters // MIN_QUARTERS)


def _open(lifeline: Connection, cores: int, thresholds: tuple[int, int, int]) -> None:
    def end_with_the_command() -> None:
        lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=end_with_the_command, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*thresholds)
    os.environ["LOKY_MAX_CPU_COUNT"] = str(cores)
    sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115  Its progress bars would overwrite the command's.


def _work(quarter: Quarter) -> None:
    try:
        quarter()
    except Exception as error:
        # Only a plain error is sure to survive the way back. Its traceback travels with it as text.
        raise (UserError(cause) if (cause := explanation(error)) else RuntimeError(str(error))) from error


def run(quarters: list[Quarter], lanes: int) -> None:
    total = len(quarters)
    progress = partial(tqdm, desc="Quarters", total=total, leave=False, disable=None if total > 1 else True)
    if lanes == 1:
        for quarter in progress(quarters):
            quarter()
        return
    # Each lane keeps to its own stretch of years, or they would all fit the same year's models at once.
    stretch = -(-total // lanes)
    dealt = [quarter for start in range(stretch) for quarter in quarters[start::stretch]]
    lifeline, held = multiprocessing.Pipe(duplex=False)
    settings = lifeline, max(1, _cores() // lanes), gc.get_threshold()
    with ProcessPoolExecutor(lanes, multiprocessing.get_context("spawn"), _open, settings) as pool, held:
        for finished in progress(as_completed([pool.submit(_work, quarter) for quarter in dealt])):
            finished.result()
