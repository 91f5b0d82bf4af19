import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from solvigil.simulation import simulate
from solvigil.stages import watchlist
from solvigil.stages.memo import Memo
from tests.helpers import history, new_home, put_market


def test_two_threads_share_out_their_jobs(home):
    memo, done = Memo(home), []

    def square(number):
        done.append(number)
        time.sleep(0.05)
        return number**2

    with ThreadPoolExecutor(2) as threads:
        asked = [threads.submit(memo.spread, square, [(n,) for n in jobs], "") for jobs in ([1, 2, 3], [4, 3, 2])]
    assert [each.result() for each in asked] == [[1, 4, 9], [16, 9, 4]]
    assert sorted(done) == [1, 2, 3, 4]


def test_a_job_that_failed_can_be_tried_again(home):
    memo, divisors = Memo(home), [2, 0]

    def half(number):
        return number / divisors.pop()

    with pytest.raises(ZeroDivisionError):
        memo.spread(half, [(6,)], "")
    assert memo.spread(half, [(6,)], "") == [3]


def test_the_last_list_follows_the_settings(home, market):
    put_market(home, market)
    before = watchlist.look_back(history(home), None).work
    (home / "settings.toml").write_text("[watchlist.weights]\ncapital = 1000\n")
    assert not watchlist.look_back(history(home), None).work["score"].equals(before["score"])


def test_looking_back_early_and_sparing_memory_change_no_list(tmp_path, all_cores, monkeypatch):
    market, lists = simulate(20, 12, seed=2, with_triangles=True), []
    for name in ("plain", "early"):
        (tmp_path / name).mkdir()
        put_market(home := new_home(tmp_path / name), market)
        known = history(home)
        if name == "plain":
            lists.append(watchlist.look_back(known, None).work)
            continue
        monkeypatch.setattr("solvigil.warehouse.quarter.MAX_FIGURES_IN_MEMORY", 0)
        with watchlist.looking_back(known):
            lists.append(watchlist.look_back(known, None).work)
    assert len(lists[0]) == 20 and lists[0].equals(lists[1])
