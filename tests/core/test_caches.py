import threading
from concurrent.futures import ThreadPoolExecutor

from raterboard.core.caches import cached_property


class Sum:
    def __init__(self, work):
        self.work = work

    @cached_property
    def value(self):
        return self.work()


def test_a_value_is_worked_out_once():
    counter = iter(range(9))
    kept = Sum(lambda: next(counter))
    assert (kept.value, kept.value) == (0, 0)


def test_one_instances_work_does_not_hold_up_anothers():
    both_at_work = threading.Barrier(2, timeout=60)
    with ThreadPoolExecutor(2) as pool:
        arrivals = pool.map(lambda each: each.value, [Sum(both_at_work.wait) for _ in range(2)])
        assert sorted(arrivals) == [0, 1]
