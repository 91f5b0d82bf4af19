import shutil
import subprocess

import pytest
from distributed import Client, LocalCluster

from solvigil.home.folder import Home
from solvigil.simulation import simulate
from tests.helpers import SOLVIGIL, assert_same_tables, cli, new_home, published, put_market, wait_for

pytestmark = pytest.mark.slow
RUN = ["run", "--method", "published"]


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    home = new_home(tmp_path_factory.mktemp("serial"))
    put_market(home, simulate(12, 10, seed=3))
    (home / "settings.toml").write_text("[compute]\nworkers = 1\n")
    cli(home, *RUN)
    return home


def afresh(serial, folder, cluster):
    home = Home.at(shutil.copytree(serial.root, folder / "home", ignore=shutil.ignore_patterns("cache", "results")))
    (home / "settings.toml").write_text(f'[compute]\ncluster = "{cluster}"\nworkers = 2\n')
    return home


def test_a_local_cluster_equals_a_serial_run(serial, tmp_path):
    home = afresh(serial, tmp_path, "local")
    assert len(cli(home, *RUN).stderr.splitlines()) <= 3
    assert_same_tables(published(home, method="published"), published(serial, method="published"))


def test_two_workers_equal_a_serial_run_when_one_is_killed(serial, tmp_path):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path)}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        home = afresh(serial, tmp_path, cluster.scheduler_address)
        process = subprocess.Popen([SOLVIGIL, *RUN, "--home", home.root])
        victim = cluster.workers[0]
        wait_for(lambda: "_predict_folds" in str(client.processing().get(victim.worker_address)))
        victim.process.process._process.kill()
        assert process.wait(600) == 0
    assert_same_tables(published(home, method="published"), published(serial, method="published"))
