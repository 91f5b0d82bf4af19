"""One `solvigil ui`, as a stranger, a script and an engineer meet it."""

import asyncio
import re
import shutil
import stat
from functools import partial
from pathlib import Path

import aiohttp
import mlflow
import psutil
import pytest
import requests
from dagster_graphql import DagsterGraphQLClient

from solvigil.home.folder import Home
from solvigil.publication import results
from tests.helpers import cli, free_port, plan, ui, wait_for

pytestmark = pytest.mark.slow

PATHS = ["/", "/returns", "/dagster/", "/dagster/graphql?query={version}", "/mlflow/", "/mlflow/health", "/health"]


@pytest.fixture(scope="module")
def moved(finished, tmp_path_factory):
    """Its run was made in another folder, with no server up, so every link that works here has survived both."""
    return Home.at(shutil.copytree(finished.root, tmp_path_factory.mktemp("ui") / "a [copy] é" / "home"))


@pytest.fixture(scope="module")
def served(moved):
    with ui(moved, "--mlflow-port", free_port()) as served:
        assert served.get("/dagster/server_info").ok and served.get("/mlflow/health").ok
        yield served


def listeners(served, kind):
    family = [psutil.Process(served.pid), *psutil.Process(served.pid).children(recursive=True)]
    sockets = [each for process in family for each in process.net_connections(kind)]
    return {each.laddr for each in sockets if each.laddr and not each.raddr}


def test_every_port_refuses_a_stranger_a_foreign_host_and_a_cross_site_post(served):
    ports = listeners(served, "inet")
    assert len(ports) == 2 and {each.ip for each in ports} == {"127.0.0.1"}
    browser = requests.Session()
    assert browser.get(served.link).ok
    for port in ports:
        origin = f"http://127.0.0.1:{port.port}"
        assert browser.get(f"{origin}/").ok
        for url in (origin + path for path in PATHS):
            assert requests.get(url).status_code == requests.post(url).status_code == 401
            assert requests.get(url, headers={"Authorization": "Bearer guess"}).status_code == 401
            assert requests.get(url, headers={**served.headers, "Host": "elsewhere.example"}).status_code == 400
            for site in ("https://elsewhere.example", "http://127.0.0.1:1", "null"):
                assert browser.post(url, headers={"Origin": site}).status_code == 403
                assert requests.post(url, headers={**served.headers, "Origin": site}).status_code == 403
            assert browser.post(url).status_code == 403
            assert browser.get(url, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403


def test_the_consoles_sockets_are_private_and_no_process_shows_the_token(served):
    sockets = listeners(served, "unix")
    assert {"dagster", "mlflow", "code"} <= {Path(each).name for each in sockets}
    assert {stat.S_IMODE(Path(each).parent.stat().st_mode) for each in sockets} == {0o700}
    assert not any(served.token in str(each.cmdline()) for each in psutil.Process(served.pid).children(recursive=True))


def test_the_websocket_needs_the_token_too(served):
    async def greeting(**headers):
        url = f"{served.origin}/dagster/graphql"
        async with (
            aiohttp.ClientSession(headers=headers) as client,
            client.ws_connect(url, protocols=["graphql-ws"]) as ws,
        ):
            await ws.send_json({"type": "connection_init"})
            return await ws.receive_json()

    token = served.headers["Authorization"]
    assert asyncio.run(greeting(Authorization=token))["type"] == "connection_ack"
    for headers in ({}, {"Authorization": token, "Origin": "https://elsewhere.example"}):
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            asyncio.run(greeting(**headers))


def test_scripts_reach_both_consoles_with_the_token(served, moved, monkeypatch):
    port, headers = int(served.origin.rpartition(":")[2]), {"Authorization": served.headers["Authorization"]}
    dagster = DagsterGraphQLClient("127.0.0.1", port, path_prefix="/dagster", headers=headers)
    assert dagster.get_run_status(results.find(plan(moved))["dagster_run"]).value == "SUCCESS"
    monkeypatch.setenv("MLFLOW_TRACKING_TOKEN", served.token)
    assert mlflow.MlflowClient(f"{served.origin}/mlflow").get_experiment_by_name("peer-groups")
    assert "already running" in cli(moved, "ui", "--port", free_port(), ok=False).stderr


def test_a_run_links_to_its_pack_and_its_models(served, moved, page):
    page.goto(served.link)
    page.goto(f"{served.origin}/dagster/assets/publication?view=partitions&partition=2025Q4")
    with page.context.expect_page() as opened:
        page.locator("a[href^='/packs/']").first.click()
    opened.value.get_by_text("Simulated market").first.wait_for()

    links = "assetMaterializations {metadataEntries {... on UrlMetadataEntry {url}}}"
    query = '{assetNodes(assetKeys: {path: "fusion"}) {' + links + "}}"
    (run,) = set(re.findall(r"/mlflow/#/experiments/\d+/runs/(\w+)", str(served.graphql(query))))
    assert served.get(f"/mlflow/get-artifact?run_uuid={run}&path=2-fused.png").content[:4] == b"\x89PNG"


def test_mlflow_opens_on_runs_that_can_be_compared(served, page):
    page.goto(served.link)
    page.get_by_role("link", name="MLflow").click()
    for name in ("champion", "persistence"):
        page.get_by_role("row").filter(has_text=f"2025Q4 {name}").first.get_by_role("checkbox").first.check()
    page.get_by_role("button", name="Compare", exact=True).click()
    page.get_by_text(re.compile("Comparing 2 Runs")).first.wait_for()


def test_a_backfill_is_launched_from_dagsters_pages(served, moved, page):
    page.goto(served.link)
    page.goto(f"{served.origin}/dagster/locations/solvigil/jobs/quarter")
    page.get_by_role("button", name=re.compile("Materialize all")).click()
    page.get_by_text("Select a partition").click()
    for quarter in ("2024Q1", "2024Q2"):
        page.get_by_text(quarter, exact=True).first.click()
    page.get_by_text(re.compile("Launch runs to materialize")).click()
    page.get_by_role("button", name=re.compile("^Launch")).click()
    for quarter in ("2024Q1", "2024Q2"):
        assert wait_for(partial(results.find, plan(moved, quarter))).report.exists()
