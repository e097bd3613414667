"""The dashboard in a forked process, for a test that has to start it many times."""

import os
from pathlib import Path

from raterboard.dashboard.server import serve


def serve_in(folder: Path, port: int) -> None:
    """As `servers.start` does it: in that folder, with its store and its log there."""
    os.chdir(folder)
    os.environ["RATERBOARD_STORE"] = str(folder / "store")
    os.environ.pop("STREAMLIT_SERVER_ADDRESS", None)
    with (folder / "log").open("w") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    serve(port, open_browser=False)
