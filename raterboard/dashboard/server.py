"""Starting the dashboard."""

import asyncio
import gc
import os
import sys
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware

from raterboard.core import memory
from raterboard.core.answers import by_dotted_key
from raterboard.core.console import show, tell
from raterboard.core.findings import InputError, Problem
from raterboard.dashboard.hosting import internals
from raterboard.dashboard.hosting.gate import Gate
from raterboard.dashboard.hosting.key import PARAMETER, Key
from raterboard.dashboard.hosting.logs import (
    keep_data_out_of_logs,
    log_failure,
    log_for_administrator,
)
from raterboard.dashboard.hosting.office import OFFICE
from raterboard.dashboard.hosting.provider import Client
from raterboard.dashboard.hosting.setup import allowed_people, read_hosting, trusted_issuer
from raterboard.dashboard.hosting.visitors import Door
from raterboard.dashboard.main import main
from raterboard.storage.store.opening import open_store, store_folder

MIDDLEWARE = [Middleware(Gate, OFFICE)]
_FROM_ENVIRONMENT = {
    "server.address": "STREAMLIT_SERVER_ADDRESS",
    "server.allowedHosts": "STREAMLIT_SERVER_ALLOWED_HOSTS",
}
_TIDY_SECONDS = 2
_THREADS = 64  # downloads that wait their turn must leave some for other users' tables
_MOUNTED_ALONE = (
    "secrets.toml is mounted as a single file, so a person whom an editor takes off the list may "
    "keep their access. Mount its folder instead."
)
_log_once = cache(log_for_administrator)


def serve(port: int | None, open_browser: bool) -> None:
    """Runs the dashboard until it is stopped. With no port, Streamlit chooses one."""
    sections = tomllib.loads(files(__package__).joinpath("streamlit.toml").read_text("utf-8"))
    # Given this way they outrank the user's own Streamlit options, which may be for other apps.
    options = by_dotted_key(sections)
    for option, variable in _FROM_ENVIRONMENT.items():
        if os.environ.get(variable):
            del options[option]
    if port is not None:
        options["server.port"] = port

    @asynccontextmanager
    async def with_browser(app: st.App) -> AsyncIterator[None]:
        async with lifespan(app):
            if open_browser:
                key = OFFICE.door.key
                address = _link(key.for_one_use() if key else "")
                threading.Timer(0.5, webbrowser.open, [address]).start()
            yield

    app = st.App(main, middleware=MIDDLEWARE, lifespan=with_browser)
    internals.load_options(options)
    open_office()
    app.run(config=options)


def open_office() -> None:
    """Reads how this server is hosted, and opens the store. Raises InputError if either fails."""
    address, hosts = st.get_option("server.address") or "", st.get_option("server.allowedHosts")
    hosting = read_hosting(os.environ, _secrets(), address, hosts)
    store = open_store(store_folder(os.environ))
    if hosting.has_sign_in:
        door = Door(lambda: allowed_people(_secrets_now()), trusted_issuer=_trusted_now)
    else:
        door = Door(key=Key(store.key))
    OFFICE.open(hosting, door, store, internals.redraw_or_close)


def open_office_or_exit() -> None:
    try:
        open_office()
    except InputError as error:
        tell(str(error))
        sys.exit(2)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """Prepares Streamlit for confidential marks, and tidies the office for as long as it runs."""
    keep_data_out_of_logs()
    internals.set_option("logger.enableRich", False)
    internals.set_option("server.allowedHosts", list(OFFICE.hosting.hosts))
    internals.take_over_downloads(lambda offer: offer.key, OFFICE.build_download)
    internals.keep_answers_through_reruns()
    internals.wrap_sign_in_client(lambda authlib: Client(authlib, _trusted_now))
    MultiPartParser.spool_max_size = sys.maxsize  # or an upload would pass through a file on disk
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    memory.claim_for_algebra()
    gc.freeze()  # Streamlit collects garbage after every page, and everyone waits while it does
    if any(map(os.path.ismount, filter(os.path.isfile, st.get_option("secrets.files")))):
        log_for_administrator(_MOUNTED_ALONE)
    tidying = asyncio.create_task(_keep_tidy())
    key, folder = OFFICE.door.key, OFFICE.store.folder
    show(f"Raterboard is at {_link(key.secret if key else '')}")
    if key:
        show("That link opens all of this account's sittings, so keep it to yourself.")
    show(f"Sittings are kept in {folder or 'memory, until Raterboard stops'}.")
    yield
    tidying.cancel()


def _link(key: str) -> str:
    if public := OFFICE.hosting.public_address:
        return public.removesuffix("oauth2callback")
    path = st.get_option("server.baseUrlPath").strip("/")
    return f"http://localhost:{st.get_option('server.port')}/{path}?{PARAMETER}={key}"


async def _keep_tidy() -> None:
    while True:
        await asyncio.sleep(_TIDY_SECONDS)
        try:
            if OFFICE.hosting.has_sign_in:
                internals.forget_secrets()
            await asyncio.to_thread(OFFICE.tidy)  # which may have to wait for the store
        except Exception as error:  # expiry must go on
            log_failure(error)


def _secrets() -> Mapping[str, Any]:
    try:
        return st.secrets.to_dict()
    except OSError as error:
        if getattr(error, "error_id", None) == "no-secrets-found":
            return {}
        problem = Problem("secrets.toml", f"It cannot be read: {error}.", "Mend it, or remove it.")
        raise InputError(problem) from None


def _secrets_now() -> Mapping[str, Any]:
    """Empty while the file cannot be read, so that nobody enters."""
    try:
        return _secrets()
    except InputError as error:
        _log_once(f"Nobody can enter. {error}")
        return {}


def _trusted_now() -> str | None:
    return trusted_issuer(_secrets_now())
