"""Several users, and several tabs, on one server."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from raterboard import analyser
from raterboard.core.exam import Exam
from raterboard.core.findings import InputError
from raterboard.core.work import silently
from raterboard.dashboard.hosting import internals
from raterboard.dashboard.hosting.capacity import Capacity
from raterboard.dashboard.hosting.office import Office
from raterboard.dashboard.hosting.seat import GONE
from raterboard.dashboard.hosting.setup import GB, Hosting
from raterboard.dashboard.hosting.visitors import Door, Visitor
from raterboard.intake.files import File
from raterboard.storage.store.opening import open_store
from raterboard.workspace.uploads import Upload

PATIENCE = 60  # seconds after which a broken test stops waiting


class Stopped(Exception):
    """As Streamlit stops a page."""


def stop(*why):
    raise Stopped(*why)


@pytest.fixture
def office(monkeypatch):
    monkeypatch.setattr(internals, "is_connected", lambda session: True)
    return Office()


def upload(office, user, gap=2):
    """P marks `gap` above Q, so P's leniency is half of that."""
    rows = (f"{user}{n},P,{n + gap}\n{user}{n},Q,{n}\n" for n in range(1, 9))
    seat = office.seat(user, Visitor(user), None)
    file = File("marks.csv", f"examinee,rater,score\n{''.join(rows)}".encode())
    seat.attempt(lambda: seat.workspace.add(Upload((file,), seat.person)))
    return seat


def draw(seat, progress=silently):
    with seat.drawing(seat.visitor):
        seat.catch_up(progress)
    return seat.results


def leniency(seat):
    return draw(seat).analysis.fit.outcomes["additive"].adjustments["essay"].leniency[0]


def test_ten_users_at_once_each_get_their_own_results(office):
    together = threading.Barrier(10)

    def work(gap):
        seat = upload(office, f"user {gap} ", gap)
        together.wait(PATIENCE)
        return leniency(seat), seat.results.analysis.sitting.examinees[0]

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
    seat = upload(office, "slow")
    with pytest.raises(Stopped):
        draw(seat, stop)
    assert started.wait(PATIENCE)
    assert leniency(upload(office, "quick", 4)) == pytest.approx(2)
    go.set()
    refreshed = office.seat("again", seat.visitor, seat.workspace.kept.id)
    assert leniency(refreshed) == pytest.approx(1)
    assert len(fits) == 2


def test_a_sitting_that_is_deleted_during_a_fit_does_not_come_back(office, slow_fit):
    _, started, go = slow_fit
    seat = upload(office, "user")
    with pytest.raises(Stopped):
        draw(seat, stop)
    assert started.wait(PATIENCE)
    office.delete(seat.workspace, seat.person)
    go.set()
    seat.desk._worker.join()
    assert (draw(seat).analysis, office.store.entries(seat.person)) == (None, [])
    assert office.store.shelf.size_in_memory == 0


def test_in_memory_a_sitting_expires_and_leaves_nothing_behind(office):
    old, recent = upload(office, "old"), upload(office, "recent")
    marks = weakref.ref(draw(old).marks)
    draw(recent)
    old.desk.last_used -= 8.01 * 3600
    recent.desk.last_used -= 7.9 * 3600
    office.tidy()
    assert (draw(old).analysis, leniency(recent)) == (None, pytest.approx(1))
    gc.collect()
    assert marks() is None


def test_on_disk_an_unused_sitting_leaves_the_memory_and_opens_again(office, tmp_path):
    office.open(Hosting(), Door(), open_store(tmp_path), print)
    seat = upload(office, "user")
    marks, sitting = weakref.ref(draw(seat).marks), seat.workspace.kept.id
    seat.desk.last_used -= 100 * 3600
    del office.seats["user"], seat
    office.tidy()
    gc.collect()
    assert marks() is None
    assert leniency(office.seat("later", Visitor("user"), None)) == pytest.approx(1)
    stranger = office.seat("other", Visitor("stranger"), sitting)
    assert stranger.notices == (GONE,)
    assert draw(stranger).analysis is None


def test_a_tab_cannot_change_what_it_has_not_seen(office):
    ahead = upload(office, "user")
    draw(ahead)
    behind = office.seat("behind", ahead.visitor, None)
    draw(behind)
    ahead.amend({"tolerance": 1})
    behind.amend({"name": "Mine"})
    assert "Someone had just changed" in behind.notices[0].cause
    draw(behind)
    behind.amend({"name": "Mine"})
    assert behind.workspace.work.exam == Exam(name="Mine", tolerance=1)


def test_an_unexpected_error_keeps_the_files(office, monkeypatch):
    monkeypatch.setattr(analyser, "fit", stop)
    seat = upload(office, "user")
    assert "unexpected" in draw(seat).problems[0].cause
    assert len(seat.work.files) == 1


def test_a_sitting_beyond_the_budget_is_refused_before_it_is_fitted(office):
    office.open(Hosting(memory=20_000), Door(), office.store, print)
    assert "RATERBOARD_MEMORY_GB" in draw(upload(office, "user")).problems[0].remedy


def test_an_approval_beyond_the_budget_is_refused_before_it_is_made(office):
    seat = upload(office, "user")
    draw(seat)
    office.capacity = Capacity(seat.desk.size, list, float, print)
    with pytest.raises(InputError, match="RATERBOARD_MEMORY_GB"):
        seat.approve(stop, waiting=stop)


def test_a_sitting_that_was_put_away_comes_back_the_same(office):
    seat = upload(office, "user")
    before, fit = leniency(seat), weakref.ref(seat.results.analysis.fit)
    office._put_away(seat.desk)
    gc.collect()
    assert (fit(), seat.desk.size) == (None, 0)
    assert leniency(seat) == before


@dataclass(eq=False)
class Tenant:
    last_used: float = float("inf")
    size: float = 0

    def put_away(self):
        self.size = 0


def test_large_jobs_take_turns_and_small_ones_pass():
    capacity = Capacity(10 * GB, list, float, Tenant.put_away)
    with capacity.turn(Tenant(), GB, stop):
        with pytest.raises(Stopped, match="1 ahead of yours"), capacity.turn(Tenant(), GB, stop):
            pass
        with capacity.turn(Tenant(), GB / 100, stop):
            pass
    with capacity.turn(Tenant(), GB, stop):
        pass


def test_room_is_made_from_those_idle_longest():
    active, idle, idlest = (Tenant(used, 3 * GB) for used in (float("inf"), -1e3, -1e4))
    capacity = Capacity(10 * GB, lambda: [active, idle, idlest], float, Tenant.put_away)
    with pytest.raises(Stopped, match="Waiting for memory"), capacity.turn(Tenant(), 7 * GB, stop):
        pass
    assert idlest.size == 3 * GB
    with capacity.turn(Tenant(), 2 * GB, stop):
        assert [each.size for each in (active, idle, idlest)] == [3 * GB, 3 * GB, 0]


def test_a_job_that_no_wait_would_make_room_for_is_refused():
    capacity = Capacity(GB, list, lambda: 0.2 * GB, Tenant.put_away)
    taking_in_an_upload = capacity.turn(Tenant(), GB / 10, stop)
    with taking_in_an_upload, pytest.raises(Stopped), capacity.turn(Tenant(), 0.8 * GB, stop):
        pass
    with pytest.raises(InputError, match=r"1\.00 GB"), capacity.turn(Tenant(), 0.8 * GB, stop):
        pass
