"""Everything that reaches past Streamlit's public interface. pyproject.toml pins its version."""

import asyncio
import json
from collections.abc import Callable, Mapping
from typing import Any

from streamlit import config, runtime, secrets
from streamlit.runtime import forward_msg_queue
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web import bootstrap
from streamlit.web.server.starlette import starlette_auth_routes
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME
from streamlit.web.server.starlette.starlette_websocket import _get_signed_cookie_with_chunks

load_options = bootstrap.load_config_options
set_option = config.set_option  # st.set_option refuses the server's options


def signed_claims(cookies: Mapping[str, str]) -> dict[str, Any]:
    """What `st.login` learnt from the provider. `st.user` has it too, but only within a page."""
    try:
        signed = _get_signed_cookie_with_chunks(dict(cookies), USER_COOKIE_NAME)
    except UnicodeError:
        return {}
    return dict(json.loads(signed)) if signed else {}


def wrap_sign_in_client(wrap: Callable[[Any], Any]) -> None:
    """Has `st.login` use what `wrap` makes of Authlib's client."""
    routes: Any = starlette_auth_routes
    create = routes._create_oauth_client

    def wrapped(provider: str) -> tuple[Any, str]:
        client, redirect_uri = create(provider)
        return wrap(client), redirect_uri

    routes._create_oauth_client = wrapped


def forget_secrets() -> None:
    """They are read again when next wanted.

    Streamlit's own watcher misses a file that is replaced by one with an earlier date.
    """
    secrets._reset()


def session_id() -> str | None:
    """Of the browser tab whose page this thread is drawing."""
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else None


def is_connected(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def is_running(session: str) -> bool:
    """Whether a tab's page is being drawn, or is about to be."""
    connected = runtime.get_instance()._session_mgr.get_active_session_info(session)
    return bool(connected and connected.session._scriptrunner)


def redraw_or_close(session: str) -> None:
    """Draws a tab's page again. If the tab is gone, lets go of all that Streamlit holds for it."""
    server = runtime.get_instance()

    def act() -> None:
        if connected := server._session_mgr.get_active_session_info(session):
            connected.session.request_rerun(connected.session._client_state)
        else:
            server.close_session(session)

    loop: asyncio.AbstractEventLoop = server._get_async_objs().eventloop
    loop.call_soon_threadsafe(act)


def release_upload(file_id: str) -> None:
    """Streamlit would keep its copy until the tab closes."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def take_over_downloads(name: Callable[[Any], str], build: Callable[[str], str]) -> None:
    """`name` gives a download button's callable its id, and `build` turns an id into an address.

    Streamlit's own ids die at each rerun, and its own addresses work for anyone.
    """
    files: Any = runtime.get_instance().media_file_mgr
    files.add_deferred = lambda make, *_, **__: name(make)
    files.execute_deferred = build


def keep_answers_through_reruns() -> None:
    """A rerun would drop the unsent answer to a download button, which then waits for minutes."""
    forward_msg_queue._LIFECYCLE_MSG_TYPES |= {"backend_operation_response"}
