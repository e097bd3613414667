"""Several users, and several tabs, on one server."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from raterboard import analyser
from raterboard.core.exam import Exam
from raterboard.core.work import silently
from raterboard.dashboard.hosting import internals
from raterboard.dashboard.hosting.capacity import Capacity
from raterboard.dashboard.hosting.office import Office
from raterboard.dashboard.hosting.setup import GB, Hosting
from raterboard.dashboard.hosting.visitors import Door, Visitor
from raterboard.intake.files import File

PATIENCE = 60  # seconds after which a broken test stops waiting


class Stopped(Exception):
    """As Streamlit stops a page."""


def stop(*why):
    raise Stopped(*why)


@pytest.fixture
def office(monkeypatch):
    monkeypatch.setattr(internals, "session_id", lambda: threading.current_thread().name)
    monkeypatch.setattr(internals, "is_connected", lambda session: True)
    return Office()


def upload(office, user, gap=2):
    """P marks `gap` above Q, so P's leniency is half of that."""
    rows = (f"{user}{n},P,{n + gap}\n{user}{n},Q,{n}\n" for n in range(1, 9))
    desk = office.desk(Visitor(user))
    with desk.drawing(internals.session_id(), Visitor(user)):
        desk.workspace.add([File("marks.csv", f"examinee,rater,score\n{''.join(rows)}".encode())])
    return desk


def leniency(desk):
    desk.bring_up_to_date(silently)
    return desk.workspace.analysis.fit.outcomes["additive"].adjustments["essay"].leniency[0]


def test_ten_users_at_once_each_get_their_own_results(office):
    together = threading.Barrier(10)

    def work(gap):
        desk = upload(office, f"user {gap} ", gap)
        together.wait(PATIENCE)
        return leniency(desk), desk.workspace.analysis.sitting.examinees[0]

    with ThreadPoolExecutor(10) as pool:
        results = list(pool.map(work, range(1, 11)))
    assert results == [(pytest.approx(gap / 2), f"user {gap} 1") for gap in range(1, 11)]


@pytest.fixture
def slow_fit(monkeypatch):
    """The first fit waits to be let go."""
    fit, fits, started, go = analyser.fit, [], threading.Event(), threading.Event()

    def held(*arguments, **options):
        fits.append(arguments)
        if not started.is_set():
            started.set()
            go.wait(PATIENCE)
        return fit(*arguments, **options)

    monkeypatch.setattr(analyser, "fit", held)
    yield fits, started, go
    go.set()


def test_a_fit_goes_on_through_a_refresh_and_holds_up_nobody_else(office, slow_fit):
    fits, started, go = slow_fit
    desk = upload(office, "slow")
    with pytest.raises(Stopped):
        desk.bring_up_to_date(stop)
    assert started.wait(PATIENCE)
    assert leniency(upload(office, "quick", 4)) == pytest.approx(2)
    go.set()
    assert leniency(office.desk(Visitor("slow"))) == pytest.approx(1)
    assert len(fits) == 2


def test_work_that_is_cleared_during_a_fit_does_not_come_back(office, slow_fit):
    _, started, go = slow_fit
    desk = upload(office, "user")
    with pytest.raises(Stopped):
        desk.bring_up_to_date(stop)
    assert started.wait(PATIENCE)
    office.clear(Visitor("user"))
    go.set()
    desk._worker.join()
    assert (desk.workspace.files, desk.workspace.analysis) == ((), None)


def test_work_expires_and_leaves_nothing_behind(office):
    old, recent = upload(office, "old"), upload(office, "recent")
    leniency(old)
    marks = weakref.ref(old.workspace.marks)
    old.last_used -= 8.01 * 3600
    recent.last_used -= 7.9 * 3600
    office.tidy()
    gc.collect()
    assert (office.existing_desk(Visitor("old")), marks()) == (None, None)
    assert office.existing_desk(Visitor("recent")) is recent


def test_a_tab_cannot_change_what_it_has_not_seen(office, monkeypatch):
    desk = office.desk(Visitor("user"))
    with desk.drawing("behind", Visitor("user")) as behind:
        pass
    upload(office, "user")
    monkeypatch.setattr(internals, "session_id", lambda: "behind")
    desk.workspace.set_exam(Exam(name="Mine"))
    assert desk.workspace.exam == Exam()
    assert "Another tab" in behind.notices[0].cause
    with desk.drawing("behind", Visitor("user")):
        pass
    desk.workspace.set_exam(Exam(name="Mine"))
    assert desk.workspace.exam.name == "Mine"


def test_an_unexpected_error_keeps_the_files(office, monkeypatch):
    monkeypatch.setattr(analyser, "fit", stop)
    desk = upload(office, "user")
    desk.bring_up_to_date(silently)
    assert "unexpected" in desk.workspace.problems[0].cause
    assert len(desk.workspace.files) == 1


def test_a_sitting_beyond_the_budget_is_refused_before_it_is_fitted(office):
    office.open(Hosting(memory=20_000), Door(), print)
    desk = upload(office, "user")
    desk.bring_up_to_date(silently)
    assert "RATERBOARD_MEMORY_GB" in desk.workspace.problems[0].remedy


def test_results_that_were_put_away_come_back_the_same(office):
    desk = upload(office, "user")
    before, fit = leniency(desk), weakref.ref(desk.workspace.analysis.fit)
    desk.put_results_away()
    gc.collect()
    assert (fit(), desk.results_size) == (None, 0)
    assert leniency(desk) == before


@dataclass(eq=False)
class Tenant:
    last_used: float = float("inf")
    results_size: float = 0
    files_size: float = 0

    def put_results_away(self):
        self.results_size = 0


def test_large_jobs_take_turns_and_small_ones_pass():
    capacity = Capacity(10 * GB, list)
    with capacity.turn(Tenant(), GB, stop):
        with pytest.raises(Stopped, match="1 ahead of yours"), capacity.turn(Tenant(), GB, stop):
            pass
        with capacity.turn(Tenant(), GB / 100, stop):
            pass
    with capacity.turn(Tenant(), GB, stop):
        pass


def test_room_is_made_from_the_results_of_those_idle_longest():
    active, idle, idlest = (Tenant(used, 3 * GB) for used in (float("inf"), -1e3, -1e4))
    capacity = Capacity(10 * GB, lambda: [active, idle, idlest])
    with pytest.raises(Stopped, match="Waiting for memory"), capacity.turn(Tenant(), 7 * GB, stop):
        pass
    assert idlest.results_size == 3 * GB
    with capacity.turn(Tenant(), 2 * GB, stop):
        assert [each.results_size for each in (active, idle, idlest)] == [3 * GB, 3 * GB, 0]
