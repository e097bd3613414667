"""Short ways to watch a sitting, with no scheme fitted."""

import pandas as pd

from raterboard.intake.assemble import assemble
from raterboard.intake.exam_file import parse_exam
from raterboard.intake.opening import open_input
from raterboard.intake.settling import settle
from raterboard.intake.steps import Intake
from raterboard.simulate.window import FIRST_DAY
from raterboard.watching.watch import watch


def day(number):
    return FIRST_DAY + pd.Timedelta(days=number - 1)


def exam(top=9, **settings):
    return {"items": {"essay": {"max": top}}} | settings


def watched(marks, **settings):
    rules = parse_exam(exam(**settings))
    read = Intake([open_input(marks)]).marks(rules)
    return watch(assemble(read, settle(rules, read).exam))


def alerts_of(marks, **settings):
    return watched(marks, **settings).alerts


def kinds(marks, **settings):
    """The kinds of alert that each rater had."""
    found = {}
    for alert in alerts_of(marks, **settings):
        found.setdefault(alert.rater, set()).add(alert.kind)
    return found
