"""Columns that say yes on the rows of one role, such as "Seed", and the seeds' definitive marks."""

import re
from dataclasses import replace

import pandas as pd

from raterboard.core.exam import ColumnRule
from raterboard.core.wording import listed, quoted
from raterboard.intake.layout.content import MOST_COLUMNS
from raterboard.intake.layout.draft import Draft, columns_answer
from raterboard.intake.layout.words import Heading, parse
from raterboard.intake.values import BLANK, NO, YES, flagged_roles, squeezed

_MARK = frozenset({"mark", "marks", "score", "rating"})
_FILLER = _MARK | {"is", "a", "flag", "script", "response", "marking", "y", "n", "yes", "no"}
_SEED = frozenset({"seed", "seeds", "seeded", "seeding", "validity"})
_PLAIN = dict.fromkeys(_SEED, "seed") | {"check": "check", "remark": "remark"}
# A second mark may count or not, and an anchor may be a real examinee's script.
_VAGUE = {
    **dict.fromkeys(["anchor", "calibration", "standardisation", "standardization"], "seed"),
    **dict.fromkeys(["second", "2nd", "double", "checked", "backread"], "check"),
    "remarked": "remark",
}
_STANDARD = frozenset({"definitive", "standard", "true", "correct", "gold"})
_MEANINGS = {
    "seed": "Seeds, which test raters and get no grade",
    "check": "Checks, which do not count",
    "remark": "Re-marks",
}


def find_flags(draft: Draft) -> None:
    """Where a flag's heading or its cells leave a doubt, it is asked about."""
    for heading in draft.open[:MOST_COLUMNS] if draft.identity else ():
        own = heading.words - _FILLER
        roles = [known[word] for known in (_PLAIN, _VAGUE) for word in sorted(own & known.keys())]
        if not roles or heading.kind in ("rater", "date"):
            continue
        if not _stands_beside_marks(draft, heading):
            continue  # in a list of examinees it has no rows to give a role to
        is_plain = len(own) == 1 and own <= _PLAIN.keys()
        cells = {cell.lower() for cell in draft.table.body[heading.text].unique()}
        if roles[0] == "seed":
            _seed_flag(draft, heading, cells, is_plain)
        elif cells <= {*YES, *NO} and cells & set(YES):
            _later_mark_flag(draft, heading.text, roles[0], is_plain)


def _stands_beside_marks(draft: Draft, flag: Heading) -> bool:
    return bool(draft.holding("score")) or any(
        h.kind in ("score", "rater") or draft.is_numeric(h) for h in draft.open if h != flag
    )


def _seed_flag(draft: Draft, heading: Heading, cells: set[str], is_plain: bool) -> None:
    text, body = heading.text, draft.table.body
    if not cells <= {*YES, *NO, "seed"}:
        has_both = cells & set(NO) and text not in draft.table.numeric
        if is_plain and heading.kind != "score" and (has_both or cells & {"yes", "y", "true"}):
            _ask(draft, text, ["seed", "", "check"])
        return
    if heading.kind == "score" and cells <= {"", "0", "1"}:
        return  # "Seed mark" holds marks
    seeds = body.loc[flagged_roles(body[text], "seed") != "", draft.identity]
    # A script with one mark and no standard tests nobody, and may be a real examinee's.
    tests_raters = seeds.duplicated().any() or any(map(_names_a_standard, draft.table.headings))
    if is_plain and (seeds.empty or tests_raters or draft.twins):
        draft.rules[text] = ColumnRule("role", role="seed")
    elif not seeds.empty:
        _ask(draft, text, ["seed", ""] if is_plain or tests_raters else ["", "seed"])


def _later_mark_flag(draft: Draft, text: str, role: str, is_plain: bool) -> None:
    """Yes on an essay's only row, or on all of them, may just say that it is to be marked again."""
    body = draft.table.body
    is_flagged = flagged_roles(body[text], role) != ""
    essays = pd.MultiIndex.from_frame(body[[*draft.identity, *draft.holding("item")]])
    has_first = essays[is_flagged].isin(essays[~is_flagged])
    roles = list(dict.fromkeys([role, "check", "remark"]))
    if is_plain and has_first.all():
        draft.rules[text] = ColumnRule("role", role=role)
    elif has_first.mean() > 0.5:
        _ask(draft, text, [*roles, ""])
    elif is_plain and text not in draft.table.numeric:  # ones and noughts may be marks
        _ask(draft, text, [*roles, ""] if is_flagged.all() else ["", *roles])


def _ask(draft: Draft, text: str, roles: list[str]) -> None:
    """`roles` are the answers, the likeliest first. "" is none."""
    answers = [
        columns_answer(_MEANINGS[role], {text: {"holds": "role", "role": role}})
        if role
        else columns_answer("Ordinary marks: leave the column out", {text: "ignore"})
        for role in roles
    ]
    cells = draft.table.body[text]
    examples = listed(cells[~cells.str.lower().isin(NO)].unique()[:3], show=quoted)
    cause = f"There are rows with {examples} under {quoted(text)}."
    draft.ask(cause, "What are the marks on those rows?", answers)


def _names_a_standard(heading: Heading) -> bool:
    is_a_mark = bool(heading.words & _STANDARD and heading.words & _MARK)
    return heading.kind in (None, "score", "item") and (is_a_mark or heading.role == "definitive")


def hold_back_standards(draft: Draft) -> None:
    """Definitive marks on the seeds' rows are no rater's, so the layout is found without them."""
    labels = [t for t in draft.holding("role") if draft.rules[t].role in ("", "seed")]
    if not labels or any(draft.rules[t].role == "definitive" for t in draft.holding("rater")):
        return
    body = draft.table.body
    marks = [h for h in draft.table.headings if h.kind == "score" or h.text in draft.table.numeric]
    if all(_names_a_standard(h) or h.text in (*labels, *draft.identity) for h in marks):
        return  # a list of definitive marks alone
    for heading in draft.table.headings:
        text, rule = heading.text, draft.rules.get(heading.text)
        if rule is None and _names_a_standard(heading):
            filled = body.loc[~body[text].str.lower().isin(BLANK), labels]
            is_seed = pd.Series(False, filled.index)
            for label in labels:
                roles = flagged_roles(filled[label], draft.rules[label].role)
                is_seed |= roles.str.lower().isin(_SEED)
            is_on_seeds = is_seed.all() and (len(filled) > 0 or len(heading.words) == 2)
            if heading.role == "definitive" or is_on_seeds:
                rule = ColumnRule("score", role="definitive")
        if rule and (rule.holds, rule.role) == ("score", "definitive"):
            draft.standards[text], draft.rules[text] = rule, ColumnRule("ignore")


def restore_standards(draft: Draft) -> None:
    """Each goes to the item that it names. One for the total of several items is of no use."""
    items = {_item_key(draft, rule.item): rule.item for rule in draft.score_rules()}
    for text, rule in draft.standards.items():
        own = _item_key(draft, parse(text).label)
        if text in draft.stated or not items:
            draft.rules[text] = rule
        elif own in items:
            draft.rules[text] = replace(rule, item=items[own])
        elif len(items) == 1 and not own:
            draft.rules[text] = replace(rule, item=next(iter(items.values())))


def _item_key(draft: Draft, name: str) -> str:
    """The same for "Q1" and "Q1 definitive mark"."""
    typed = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))
    own = [word for word in typed if word.casefold() not in _MARK | _STANDARD | _SEED]
    return squeezed(draft.item_name(" ".join(own)))
