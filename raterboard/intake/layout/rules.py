"""One table with a rule for each of its columns."""

from collections.abc import Mapping
from dataclasses import dataclass

from raterboard.core.caches import cached_property
from raterboard.core.exam import ColumnRule, Names
from raterboard.intake.layout.table import Table
from raterboard.intake.values import squeezed

IDLE = ("ignore", "detail", "panel")  # what a column holds if it changes no grade
_OF_A_MARKING = ("rater", "role", "position", "date", "panel")


@dataclass(frozen=True, eq=False)
class Layout:
    """One table, a rule for each of its headings, and what its sheet's or file's name means."""

    table: Table
    rules: Mapping[str, ColumnRule]
    name_is: Names = "nothing"

    def holding(self, what: str) -> list[str]:
        return self._headings.get(what, [])

    @cached_property
    def _headings(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for text, rule in self.rules.items():
            found.setdefault(rule.holds, []).append(text)
        return found

    @cached_property
    def flags(self) -> dict[str, str]:
        """The columns that say yes on the rows of one role, each with that role."""
        return {t: self.rules[t].role for t in self.holding("role") if self.rules[t].role}

    @cached_property
    def standards(self) -> list[str]:
        """The columns of definitive marks that stand beside raters' marks."""
        scores = self.holding("score")
        found = [text for text in scores if self.rules[text].role == "definitive"]
        return found if len(found) < len(scores) else []

    @property
    def has_one_mark(self) -> bool:
        """Whether a row has just one mark, leaving aside a definitive one."""
        return len(self.holding("score")) - len(self.standards) == 1

    def source(self, what: str, score: str) -> list[str]:
        """The columns that give a score column its rater, item, date and so on."""
        own = self.rules[score]
        alone = self.has_one_mark
        # The row's rater and date are those of the marking, and not of its standard.
        is_apart = score in self.standards and what in _OF_A_MARKING
        fitting = {}
        for text in self.holding(what):
            rule = self.rules[text]
            if text in self.flags or (is_apart and rule.role != own.role):
                continue
            pairs = (rule.item, own.item), (rule.role, own.role), (rule.position, own.position)
            # A rater's column serves only the marks of its own position and role.
            exact = (
                what != "rater" or alone or (rule.role, rule.position) == (own.role, own.position)
            )
            if exact and all(theirs in ("", ours) for theirs, ours in pairs):
                fitting[text] = sum(bool(theirs) for theirs, _ in pairs)
        return [text for text, detail in fitting.items() if detail == max(fitting.values())]


def standing_in(heading: str, rules: Mapping[str, ColumnRule]) -> list[str]:
    """A column of scores, then the one that it stands in for, and so on."""
    if not rules[heading].unless:
        return [heading]
    scores = {squeezed(text): text for text, rule in rules.items() if rule.holds == "score"}
    chain = [heading]
    while (ahead := scores.get(squeezed(rules[chain[-1]].unless))) and ahead not in chain:
        chain.append(ahead)
    return chain
