"""Starting the dashboard, on this machine only."""

import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from raterboard.dashboard.main import main


class SameOriginOnly:
    """Refuses other sites' requests before Streamlit sees them.

    Streamlit would refuse them too, but only after asking an outside service for this machine's
    public address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = self._app
        if scope["type"] in ("http", "websocket"):
            headers = Headers(scope=scope)
            origin = headers.get("origin")
            if origin is not None and origin.partition("://")[2] != headers.get("host"):
                refusal = PlainTextResponse("Requests from other sites are refused.", 403)
                respond = refusal if scope["type"] == "http" else WebSocketClose(1008)
        await respond(scope, receive, send)


MIDDLEWARE = [Middleware(SameOriginOnly)]


def serve(port: int | None, open_browser: bool) -> None:
    sections = tomllib.loads(files(__package__).joinpath("streamlit.toml").read_text("utf-8"))
    # Given this way they outrank the user's own Streamlit settings, which may be for other apps.
    settings = {
        f"{section}.{key}": value
        for section, options in sections.items()
        for key, value in options.items()
    }
    if port is not None:
        settings["server.port"] = port

    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        if open_browser:
            address = f"http://localhost:{st.get_option('server.port')}"
            threading.Timer(0.5, webbrowser.open, [address]).start()
        yield

    st.App(main, middleware=MIDDLEWARE, lifespan=lifespan).run(config=settings)
