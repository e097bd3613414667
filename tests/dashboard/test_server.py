import http.client
import tomllib
from pathlib import Path

import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue

from benchmarks.servers import free_port, start
from raterboard.dashboard.hosting import internals
from tests.helpers import ROOT

SOCKET_TABLES = [Path("/proc/net/tcp"), Path("/proc/net/tcp6")]


def test_both_ways_of_starting_have_the_same_safe_options():
    text = (ROOT / "raterboard/dashboard/streamlit.toml").read_text()
    assert (ROOT / ".streamlit/config.toml").read_text() == text
    options = tomllib.loads(text)
    assert options["browser"]["gatherUsageStats"] is False
    assert options["client"]["showErrorDetails"] == "none"
    assert options["runner"]["fastReruns"] is False


def test_the_answer_to_a_download_outlasts_a_rerun():
    internals.keep_answers_through_reruns()
    queue, answer = ForwardMsgQueue(), ForwardMsg()
    answer.backend_operation_response.request_id = "a download"
    queue.enqueue(answer)
    queue.clear(retain_lifecycle_msgs=True)  # as each run of a page begins
    assert queue.flush() == [answer]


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


@pytest.mark.parametrize("how", ["command", "checkout"])
def test_a_foreign_host_name_without_sign_in_does_not_start(how, tmp_path):
    process = start(how, tmp_path, free_port(), STREAMLIT_SERVER_ALLOWED_HOSTS="marks.example.org")
    try:
        assert process.wait(60) == 2
    finally:
        process.kill()
    log = (tmp_path / "log").read_text()
    assert "Answering to marks.example.org would serve other machines" in log
    assert "Traceback" not in log


def test_a_store_that_cannot_be_written_stops_the_start(tmp_path):
    process = start("command", tmp_path, free_port(), RATERBOARD_STORE=str(tmp_path / "log/store"))
    try:
        assert process.wait(60) == 2
    finally:
        process.kill()
    assert "set RATERBOARD_STORE to another folder" in (tmp_path / "log").read_text()
