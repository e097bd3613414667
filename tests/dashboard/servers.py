"""Starting the dashboard in a process of its own."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

from tests.helpers import ROOT

STARTS = {
    "command": ["raterboard", "--no-browser", "--port"],
    "checkout": ["streamlit", "run", str(ROOT / "app.py"), "--server.port"],
}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def start(how, folder, port, **environment):
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", *STARTS[how], str(port)]
        return subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log
        )


@contextmanager
def running(how, folder, port=None, **environment):
    """The dashboard, started away from the checkout's Streamlit settings."""
    port = port or free_port()
    process = start(how, folder, port, **environment)
    try:
        for _ in range(300):
            assert process.poll() is None, (folder / "log").read_text()
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health").close()
                break
            except OSError:
                time.sleep(0.2)
        yield port
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in (folder / "log").read_text(), (folder / "log").read_text()
