"""The items that have too many raters to compare, where no flag must pass for an all-clear."""

from collections.abc import Iterator, Mapping, Sequence

from raterboard.core.findings import Finding
from raterboard.core.sitting import Sitting
from raterboard.core.wording import named
from raterboard.raters import habits
from raterboard.raters.profiles import Profiles
from raterboard.raters.shared_marks import SharedMarks

UNTESTED = "untested"  # in place of a flag


def untested_items(profiles: Mapping[str, Profiles]) -> list[str]:
    return [item for item, found in profiles.items() if habits.too_many_raters(found.marks)]


def untested_sentence(items: Sequence[str]) -> str:
    return (
        f"The raters of {named('item', items)} were not tested on the essays that they share, as "
        f"there are more than {habits.MOST_RATERS:,} of them. The lack of a flag is no all-clear."
    )


def about_untested(sitting: Sitting) -> Iterator[Finding]:
    """It does not wait for the profiles, and takes no time unless an item has very many raters."""
    crowded = (item for item in sitting.items if len(item.raters) > habits.MOST_RATERS)
    if items := [item.name for item in crowded if habits.too_many_raters(SharedMarks.of(item))]:
        yield Finding("raters-untested", untested_sentence(items))
