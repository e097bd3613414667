"""The words that boards use in headings and sheet names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

DERIVED, UNRELATED = "derived", "unrelated"
LEVELS = " / "  # between the two rows of a heading


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that propose what a column is, where it is no part of a rating. Its cells then decide.
REMARKS = _words("comment comments note notes feedback remarks signature")
MEASURES = _words("count words duration seconds minutes time order")
FACTS = (
    _words(
        "title topic email birth dob age year gender sex group cohort team room seat batch session "
        "status programme program course phone credits"
    )
    | MEASURES
)
DEDUCTIONS = _words("penalty penalties deduction deductions deducted")
ATTEMPTS = _words("attempt resit resits retake retakes")
CHANGES_MARKS = DEDUCTIONS | ATTEMPTS | _words("late lateness bonus adjustment extension")
SITTINGS = _words("subject exam module unit series sitting")

# The first kind with a word in the heading wins: "Marker comments" are comments.
_KINDS = {
    UNRELATED: REMARKS | FACTS | CHANGES_MARKS,
    DERIVED: _words(
        "average avg ave mean total sum overall difference diff gap discrepancy spread range rank "
        "percent percentage max maximum min minimum sd median weight weighted scaled adjusted "
        "possible subtotal out"
    ),
    "date": _words("date timestamp datetime day when"),
    "objective": _words("objective mcq mc multiple"),
    "centre": _words("centre center school college venue"),
    "role": _words("role type"),
    "position": _words("position"),
    "score": _words("score scores mark marks points rating ratings"),
    "grade": _words("grade class classification band result outcome"),
    "rater": _words(
        "rater marker examiner reader judge grader assessor scorer reviewer evaluator teacher "
        "tutor supervisor moderator adjudicator checker remarker by"
    ),
    "examinee": _words(
        "examinee candidate cand student pupil learner testee participant applicant person "
        "matric matriculation reg registration roll"
    ),
    "item": _words(
        "item question qn essay task paper component criterion prompt domain assignment "
        "assessment exercise station"
    ),
}
_IDS = _words("id no nr num number code ref reference identifier")
_NAMES = _words("name surname forename lastname firstname initials")
ALSO_NAMES = _words("max min sd id no nr mc day mark marks sum band")  # or initials
_FILLER = _words(
    "of the s raw original awarded given marked rated graded assessed scored marking choice on at "
    "degree exam full user"
)
_ROLES = {
    "agreed": "agreed", "consensus": "agreed", "final": "final", "adjudicated": "final",
    "adjudicator": "final", "check": "check", "checker": "check", "remark": "remark",
    "remarker": "remark", "definitive": "definitive", "seed": "seed",
}  # fmt: skip
ORDINALS = {
    "first": "1", "1st": "1", "one": "1", "second": "2", "2nd": "2", "two": "2",
    "third": "3", "3rd": "3", "three": "3", "fourth": "4", "4th": "4",
}  # fmt: skip
_ROMAN = {"i": "1", "ii": "2", "iii": "3"}
_POSTS = _words("supervisor moderator internal external")
_CRITERIA = _words(
    "content style grammar vocabulary spelling organisation organization structure accuracy "
    "fluency coherence argument analysis language coursework writing reading speaking "
    "listening oral"
)
_SUMMARIES = _words("summary results totals overview overall final combined all master")

# A mark that is no number, in lower case.
LIKE_A_LETTER = re.compile(
    r"[a-hu][1-5]?[+*−-]{0,2}|[a-h]/[a-h]|(level|band|l) ?\d[a-c+-]?|[1-9][a-c+-]|2[:.](1|2|ii?)"
    r"|(high |low |borderline |clear )?(distinction|merit|credit|pass|fail|first|third)|1st|3rd"
    r"|\d{1,2} ?[-–=:.)(] ?[^\W\d]\D*"  # "4 - Good"
    r"|excellent|(very )?(good|poor)|(un)?satisfactory|fair|weak|proficient|developing|emerging"
)
_ITEM = re.compile(
    r"\b(?:q[ .#-]*\d+[a-z]?|(?:question|item|essay|task|paper|section|part|component|criterion|"
    r"assignment|prompt)(?:[ .#-]*\d+[a-z]?|[ .#-]+(?:[a-z]|[ivx]+)))\b",
    re.IGNORECASE,
)
_SCALE = re.compile(
    r"[(\[][^)\]]*(?:out of|max|%|/|\d ?(?:marks|points|[-–] ?\d)|\d\d)[^)\]]*[)\]]"
    r"|out of \d+|from \d+ to \d+|/ ?\d\d+(?:[.,]\d+)?\s*$|<[^<>]*\d[^<>]*>|\|\d+\s*$",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"\d+(?:st|nd|rd|th)\b|\d+|[^\W\d_]+(?:['’-](?!s\b)[^\W\d_]+)*")
_CAMEL = re.compile(r"(?<=[a-z]{3})(?=[A-Z])|(?<=By)(?=[A-Z])")
_DEFAULT_SHEET = re.compile(r"(sheet|tabelle|feuil|hoja|blad|foglio|data|marks)?[ _(]*\d*\)?")


@dataclass(frozen=True)
class Heading:
    """A heading taken apart: "Q1 second marker ID" is a rater, for item Q1 in position 2."""

    text: str
    kind: str | None
    item: str
    position: str
    role: str
    rest: str  # the words that mean nothing here, as typed
    words: frozenset[str]

    @property
    def bare(self) -> bool:
        """It says what the column holds, and nothing more."""
        return not (self.item or self.position or self.role or self.rest)

    @property
    def is_id(self) -> bool:
        return bool(self.words & _IDS)

    @property
    def is_name(self) -> bool:
        return bool(self.words & _NAMES)

    @property
    def is_bare_id_or_name(self) -> bool:
        """Such as "ID" or "Surname", which does not say whose."""
        return self.kind is None and self.bare and (self.is_id or self.is_name)

    @property
    def label(self) -> str:
        """The heading without any note of its scale."""
        return " ".join(_SCALE.sub("", self.text).split()) or self.text

    @property
    def item_label(self) -> str:
        """The heading as an item's name: all of it, less its scale and words such as "mark 2"."""
        if self.kind != "score" and not (self.position or self.role):
            return self.label
        if not self.rest:
            return self.item
        drop = _KINDS["score"] | _KINDS["rater"] | _POSTS | ORDINALS.keys() | _ROLES.keys()
        drop |= set(self.position.split())
        kept = []
        # A null stands in for the item, so that the 2 of "Essay 2" is not dropped as a position.
        shielded = self.label.replace(self.item, "\0") if self.item else self.label
        for piece in re.split(r"([\s_]+)", shielded):
            if piece.strip("()[]:-/").casefold() not in drop:
                kept.append(piece)
        name = " ".join("".join(kept).replace("\0", self.item).split()).strip(" _-:/")
        # Where the words are run together, as in StyleScore, only the unknown ones can be kept.
        return name if name != self.label else f"{self.item} {self.rest}".strip()


def parse(text: str) -> Heading:
    """What the words of a heading, or of a sheet's name, propose."""
    plain = _SCALE.sub(" ", text[:200])
    found = _ITEM.search(plain.replace("_", " "))
    item = plain[found.start() : found.end()] if found else ""
    if found:
        plain = f"{plain[: found.start()]} {plain[found.end() :]}"
    plain = re.sub(r"(?i)\b(re)-(?=sit|take)", r"\1", plain)
    plain = _CAMEL.sub(" ", plain.replace("_", " "))
    plain = re.sub(r"(?i)\b(re)-(?=mark)|\b(first|last)[- ](?=name)", r"\1\2", plain)
    plain = re.sub(r"(?i)^m([1-4])\b", r"marker \1", plain)
    plain = re.sub(r"(?i)\bmoderat(ed|ion)\b", "moderator", plain)
    typed = _TOKEN.findall(plain.replace("-choice", " choice"))
    words = [token.casefold() for token in typed]
    kind = next((kind for kind, known in _KINDS.items() if known & set(words)), None)
    if kind is None and "%" in plain and not item:
        kind = DERIVED
    if kind is None and "remark" in words:
        kind = "score"
    if kind is None and words in (["marked", "on"], ["marked", "at"], ["rated", "on"]):
        kind = "date"
    roles = [_ROLES[word] for word in words if word in _ROLES and kind != "item"]
    role = "agreed" if "agreed" in roles else next(iter(roles), "")

    positions, rest = [], []
    for token, word in zip(typed, words, strict=True):
        numbered = kind in ("rater", "score", "grade", "date") and (
            word.isdigit() or len(word) == 1
        )
        if kind in ("rater", "score") and word in _ROMAN:
            positions.append(_ROMAN[word])
        elif word in ORDINALS or word in _POSTS or (numbered and word != "s"):
            positions.append(ORDINALS.get(word, word))
        elif not any(word in known for known in (*_KINDS.values(), _IDS, _NAMES, _FILLER, _ROLES)):
            rest.append(token)
    position = "" if role else " ".join(dict.fromkeys(positions))
    return Heading(text, kind, item, position, role, " ".join(rest), frozenset(words))


def numbered_like(heading: Heading) -> Heading:
    """The heading as it would be if its unknown word meant a score: "Punkte 2" is in position 2."""
    known = parse(f"{heading.text} score")
    return replace(known, text=heading.text, words=heading.words)


def names_an_item(text: str) -> bool:
    heading = parse(text)
    return bool(heading.item or heading.kind == "item" or heading.words & _CRITERIA)


def own_parts(texts: Sequence[str]) -> list[str]:
    """Each text without the words that all of them start or end with: Ng, in "Essay - Ng"."""
    split = [text.split() for text in texts]
    for end in (0, -1):
        while all(len(words) > 1 and words[end] == split[0][end] for words in split):
            split = [words[1:] if end == 0 else words[:-1] for words in split]
    parts = [" ".join(words) for words in split]
    return parts if len(set(parts)) == len(texts) > 1 else list(texts)


def says_nothing(sheet_name: str) -> bool:
    return bool(_DEFAULT_SHEET.fullmatch(sheet_name.casefold()) and not sheet_name.isdigit())


def is_summary(sheet_name: str) -> bool:
    return bool(parse(sheet_name).words & _SUMMARIES)
