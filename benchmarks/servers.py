"""Starting the dashboard in a process of its own, for the benchmarks and the tests."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

_HOST = "127.0.0.1"
_APP = Path(__file__).resolve().parent.parent / "app.py"
_STARTS = {
    "command": ["raterboard", "--no-browser", "--port"],
    "checkout": ["streamlit", "run", str(_APP), "--server.port"],
}
_START_SECONDS = 60


@dataclass(frozen=True)
class Server:
    """A dashboard's port on the loopback address, the id of its process, and what it printed."""

    port: int
    pid: int
    log: Path

    @property
    def address(self) -> str:
        return f"http://{_HOST}:{self.port}"

    @property
    def link(self) -> str:
        """The address with the key that the dashboard printed."""
        (key,) = re.findall(r"\?key=\w+", self.log.read_text())
        return f"{self.address}/{key}"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((_HOST, 0))
        return int(probe.getsockname()[1])


def start(how: str, folder: Path, port: int, /, **environment: str) -> subprocess.Popen[bytes]:
    """Starts it as the "command" or from the "checkout". All that it prints goes to `folder`/log.

    It runs in `folder`, away from the Streamlit options and secrets of the current one, and
    keeps its sittings there unless the environment says otherwise.
    """
    inherited = dict(os.environ)
    inherited.pop("STREAMLIT_SERVER_ADDRESS", None)  # so that it binds its default, the loopback
    inherited["RATERBOARD_STORE"] = str(folder / "store")
    command = [sys.executable, "-m", *_STARTS[how], str(port)]
    with (folder / "log").open("w") as log:
        return subprocess.Popen(
            command, cwd=folder, env=inherited | environment, stdout=log, stderr=log
        )


@contextmanager
def running(
    how: str, folder: Path, port: int | None = None, /, **environment: str
) -> Iterator[Server]:
    """A dashboard that answers. Raises if it does not start, or has logged a traceback."""
    port = port or free_port()
    process = start(how, folder, port, **environment)
    log = folder / "log"
    server = Server(port, process.pid, log)
    deadline = time.monotonic() + _START_SECONDS
    try:
        while not answers(server):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The dashboard did not start:\n{log.read_text()}")
            time.sleep(0.2)
        yield server
    finally:
        process.kill()
        process.wait()
    if "Traceback" in log.read_text():
        raise RuntimeError(f"The dashboard logged an error:\n{log.read_text()}")


def answers(server: Server) -> bool:
    try:
        urllib.request.urlopen(f"{server.address}/_stcore/health", timeout=_START_SECONDS).close()
    except OSError:
        return False
    return True
