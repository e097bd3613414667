"""Using the dashboard in a browser, as a person would."""

import re
import time

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PAGES = [
    "Settings", "Marking", "Summary", "Raters", "Linkage", "Team fit", "Grades", "Groups",
    "Examinees", "Decide", "History", "Marks",
]  # fmt: skip
# P marks 2 above Q on every essay that both marked, so their leniencies are +1 and −1.
MARKS = "examinee,rater,score,role\n" + "".join(
    f"{examinee},{first},{score},operational\n{examinee},{second},{check},check\n"
    for examinee, first, score, second, check in [
        *((f"{n:03}", "P", n, "Q", n - 2) for n in range(3, 10)),
        *((f"{n + 10:03}", "Q", n, "P", n + 2) for n in range(1, 8)),
    ]
)
# The last column needs explaining, and then one rater turns out to have marked Cy twice.
DOUBTFUL = (
    "Student,Marker,Mark,Late penalty\nAnn,Ng,60,0\nAnn,Roy,62,0\nBob,Ng,52,10\nBob,Roy,54,10\n"
    "Cy,Ng,64,0\nCy,Ng,70,0\nCy,Roy,72,0\n"
)
GRADED = '[items.essay]\nmax = 10\n[grades]\nlabels = ["fail", "pass"]\ncuts = [5]'


class Runs:
    """Follows a tab's traffic, as the page looks at rest until the run that it asked for begins."""

    def __init__(self, socket):
        self.is_asked = self.is_running = False
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)
        self._socket = socket

    @property
    def are_over(self):
        return self._socket.is_closed() or not (self.is_asked or self.is_running)

    def _sent(self, frame):
        self.is_asked |= BackMsg.FromString(frame).HasField("rerun_script")

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self.is_asked, self.is_running = False, True
        elif message.HasField("script_finished"):
            self.is_running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN


class Dashboard:
    def __init__(self, context, port, first="Start with your marks", link=None, page=None):
        self.port, self.address = port, f"http://127.0.0.1:{port}"
        self.page = page or context.new_page()
        self.page.set_viewport_size({"width": 1400, "height": 1000})
        self.requests, self._runs = [], None
        self.page.on("request", self._note)
        self.page.on("websocket", self._follow)
        self.page.goto(link or self.address)
        self.sees(first)

    def another_tab(self, first, link=None):
        return Dashboard(self.page.context, self.port, first, link)

    def leave(self):
        """Leaves this one tab, with nothing by which the server or a page could know its user."""
        context = self.page.context
        for other in context.pages:
            if other is not self.page:
                other.close()
        self.page.goto(f"{self.address}/_stcore/health")  # the same site, with no script
        self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        context.clear_cookies()
        self.page.remove_listener("request", self._note)
        self.page.remove_listener("websocket", self._follow)

    @property
    def outside_requests(self):
        return [
            url for url in self.requests if not url.startswith((self.address, "data:", "blob:"))
        ]

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()
        self._settle()

    def go(self, name):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
        heading = re.compile(f"{name}|Welcome" if name == "Marks" else name)
        expect(self.page.get_by_role("heading", name=heading, level=1)).to_be_visible()
        self._settle()

    def upload(self, **files):
        """Keyword names are file names, with _ for the dot."""
        self.page.locator("input[type=file]").first.set_input_files(
            [
                {
                    "name": name.replace("_", "."),
                    "mimeType": "application/octet-stream",
                    "buffer": data if isinstance(data, bytes) else data.encode(),
                }
                for name, data in files.items()
            ]
        )

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()

    def choose(self, label, option, exact=False):
        box = self.page.get_by_role("combobox", name=label).first
        # The list closes if the page moves, as it does while a section is still sliding open.
        for last_try in (False, False, False, True):
            box.scroll_into_view_if_needed()
            box.fill("")
            box.fill(option)  # which filters a list that draws only the options in view
            try:
                self.page.get_by_role("option", name=option, exact=exact).first.click(timeout=5_000)
                return
            except PlaywrightTimeout:
                if last_try:
                    raise

    def answer(self, number, option):
        """Chooses an answer to one of the questions, and waits until the page has taken it."""
        box = self.page.get_by_role("combobox", name=f"Answer {number}").first.element_handle()
        self.choose(f"Answer {number}", option)
        box.wait_for_element_state("hidden")  # every box is drawn afresh
        self._settle()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        expect(self.page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
        # A tab is selected at once, but filled by a rerun.
        panel = self.page.get_by_role("tabpanel", name=name)
        expect(panel.get_by_test_id("stElementContainer").first).to_be_visible()
        self._settle()

    def override(self, examinee, grade, reason):
        """On the Decide page's tab of overrides."""
        self.box("Examinee").fill(examinee)
        self.choose("New grade", grade, exact=True)
        self.box("Reason").fill(reason)
        self.click("Override this grade")
        expect(self.box("Reason")).to_have_value("")
        self._settle()

    def more(self, action, row=0):
        """From a sitting's menu on the Sittings page."""
        self.page.get_by_role("button", name="More").nth(row).click()
        self.page.get_by_role("menuitem", name=action).click()

    def box(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True)

    def download(self, name):
        with self.page.expect_download() as started:
            self.click(name)
        self.download_address = started.value.url
        return started.value.path().read_bytes()

    def status_of(self, address):
        """What this browser gets, cookies and all."""
        return self.page.context.request.get(address).status

    def _note(self, request):
        self.requests.append(request.url)

    def _follow(self, socket):
        self._runs = Runs(socket)

    def _settle(self):
        deadline = time.monotonic() + 60
        while self._runs and not self._runs.are_over:
            assert time.monotonic() < deadline, "The page is still being drawn."
            self.page.wait_for_timeout(20)
        self.page.wait_for_selector("[data-test-script-state=notRunning]")
        expect(self.page.locator("[data-stale=true]")).to_have_count(0)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
