"""A user of the dashboard without a browser, so that only the server's time is measured."""

import html
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

import httpx
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from raterboard.dashboard.hosting.visitors import BROWSER_COOKIE


class User:
    def __init__(self, port: int, stack: ExitStack, browser: str = "") -> None:
        """With the id of an earlier `browser`, it returns to the sitting that that had open."""
        address = f"127.0.0.1:{port}"
        self._http = stack.enter_context(httpx.Client(base_url=f"http://{address}", timeout=600))
        self._http.get("/_stcore/health", headers={"Cookie": f"{BROWSER_COOKIE}={browser}"})
        cookies = "; ".join(f"{name}={value}" for name, value in self._http.cookies.items())
        stream = f"ws://{address}/_stcore/stream"
        self._socket = stack.enter_context(
            connect(
                stream, additional_headers={"Cookie": cookies}, max_size=None, ping_interval=None
            )
        )
        self._session = self._uploader = self._tabs = self._page = self.text = ""
        self._widgets: dict[str, str] = {}  # ids, by label
        self.open("")

    def open(self, page: str) -> float:
        """Seconds until the page is complete."""
        self._page = page
        return self._draw(BackMsg())

    def tab(self, label: str) -> float:
        request = BackMsg()
        request.rerun_script.widget_states.widgets.add(id=self._tabs, string_value=label)
        return self._draw(request)

    def click(self, label: str, typed: Mapping[str, str] | None = None) -> float:
        """With what is `typed` or chosen in the boxes that have those labels."""
        request = BackMsg()
        widgets = request.rerun_script.widget_states.widgets
        widgets.add(id=self._widgets[label], trigger_value=True)
        for box, text in (typed or {}).items():
            widgets.add(id=self._widgets[box], string_value=text)
        return self._draw(request)

    def upload(self, *paths: Path) -> float:
        """Seconds from the first byte to the verdict."""
        start, request = time.perf_counter(), BackMsg()
        widget = request.rerun_script.widget_states.widgets.add(id=self._uploader)
        for path in paths:
            self._http.put(
                f"/_stcore/upload_file/{self._session}/{path.name}",
                files={"file": (path.name, path.read_bytes())},
                headers={"X-Xsrftoken": self._http.cookies["_streamlit_xsrf"]},
            ).raise_for_status()
            widget.file_uploader_state_value.uploaded_file_info.add(file_id=path.name)
        self._draw(request)
        return time.perf_counter() - start

    def _draw(self, request: BackMsg) -> float:
        start, self.text = time.perf_counter(), ""
        request.rerun_script.page_name = self._page
        self._socket.send(request.SerializeToString())
        for message in self._messages():
            element = message.delta.new_element
            self._session = message.new_session.initialize.session_id or self._session
            self._uploader = element.file_uploader.id or self._uploader
            self._tabs = message.delta.add_block.tab_container.id or self._tabs
            for widget in (element.button, element.text_input, element.selectbox):
                self._widgets[widget.label] = widget.id
            self.text += html.unescape(element.html.body)
            if element.HasField("exception"):
                raise RuntimeError("the page failed")
        return time.perf_counter() - start

    def _messages(self) -> Iterator[ForwardMsg]:
        for data in self._socket:
            assert isinstance(data, bytes)
            message = ForwardMsg.FromString(data)
            if not message.HasField("script_finished"):
                yield message
            elif message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return
        raise ConnectionError("the dashboard has stopped")
