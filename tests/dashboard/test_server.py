import asyncio
import http.client
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from raterboard.dashboard.server import SameOriginOnly
from tests.helpers import ROOT

SOCKET_TABLES = [Path("/proc/net/tcp"), Path("/proc/net/tcp6")]


def test_both_ways_of_starting_have_the_same_safe_settings():
    text = (ROOT / "raterboard/dashboard/streamlit.toml").read_text()
    assert (ROOT / ".streamlit/config.toml").read_text() == text
    settings = tomllib.loads(text)
    assert settings["browser"]["gatherUsageStats"] is False
    assert settings["client"]["showErrorDetails"] == "none"


@pytest.mark.skipif(not SOCKET_TABLES[0].exists(), reason="reads Linux's table of sockets")
@pytest.mark.parametrize("how", ["command", "checkout"])
def test_it_listens_on_loopback_only(ports, how):
    rows = [
        line.split() for t in SOCKET_TABLES if t.exists() for line in t.read_text().splitlines()
    ]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{ports[how]:04X}")]
    assert listening == [f"0100007F:{ports[how]:04X}"]


@pytest.mark.parametrize("how", ["command", "checkout"])
def test_the_guard_against_other_sites_is_in_place(ports, how):
    # Streamlit itself would allow this origin, so a refusal can only be the guard's.
    connection = http.client.HTTPConnection("127.0.0.1", ports[how])
    connection.request("GET", "/_stcore/health", headers={"Origin": "http://localhost:1"})
    assert connection.getresponse().status == 403
    connection.close()


def test_another_sites_websocket_never_reaches_streamlit():
    reached, sent = [], []

    async def streamlit(scope, receive, send):
        reached.append(dict(scope["headers"])[b"origin"])

    async def send(message):
        sent.append(message["type"])

    async def connect_from_each():
        for origin in (b"https://other.example", b"null", b"http://localhost:8501"):
            headers = [(b"host", b"localhost:8501"), (b"origin", origin)]
            await SameOriginOnly(streamlit)({"type": "websocket", "headers": headers}, None, send)

    # In a thread of its own, as Playwright's event loop may be running in this one.
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, connect_from_each()).result()
    assert reached == [b"http://localhost:8501"]
    assert sent == ["websocket.close"] * 2
