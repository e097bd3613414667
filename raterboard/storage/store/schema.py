"""The database's tables. Its version is the number of migrations that it has been through.

A released migration is never edited. A change, to the tables or to the JSON of `work.py`, is a
new migration at the end, with a fixture.
"""

_FIRST = (
    "CREATE TABLE secret (key TEXT NOT NULL)",
    # The title and state are copied from the work, so that a list need not read it.
    """CREATE TABLE sittings (
        id TEXT PRIMARY KEY,
        owner TEXT NOT NULL,
        revision INTEGER NOT NULL,
        changed TEXT NOT NULL,
        name TEXT NOT NULL,
        subject TEXT NOT NULL,
        year TEXT NOT NULL,
        state TEXT NOT NULL,
        is_sample INTEGER NOT NULL,
        work TEXT NOT NULL
    )""",
    """CREATE TABLE files (
        sitting TEXT NOT NULL REFERENCES sittings ON DELETE CASCADE,
        id TEXT NOT NULL,
        sha256 TEXT NOT NULL,
        PRIMARY KEY (sitting, id)
    )""",
    """CREATE TABLE history (
        number INTEGER PRIMARY KEY,
        sitting TEXT NOT NULL REFERENCES sittings ON DELETE CASCADE,
        kind TEXT NOT NULL,
        text TEXT NOT NULL,
        who TEXT NOT NULL,
        time TEXT
    )""",
    "CREATE INDEX history_by_sitting ON history (sitting)",
    """CREATE TRIGGER history_is_not_edited BEFORE UPDATE ON history
    BEGIN SELECT RAISE (ABORT, 'the history cannot be edited'); END""",
    """CREATE TRIGGER history_goes_only_with_its_sitting BEFORE DELETE ON history
    WHEN EXISTS (SELECT 1 FROM sittings WHERE id = OLD.sitting)
    BEGIN SELECT RAISE (ABORT, 'the history cannot be edited'); END""",
    """CREATE TABLE shares (
        sitting TEXT NOT NULL REFERENCES sittings ON DELETE CASCADE,
        person TEXT NOT NULL,
        access INTEGER NOT NULL,
        PRIMARY KEY (sitting, person)
    )""",
    """CREATE TABLE browsers (
        id TEXT PRIMARY KEY,
        sitting TEXT REFERENCES sittings ON DELETE SET NULL,
        name TEXT NOT NULL DEFAULT ''
    )""",
    """CREATE TABLE raters (
        sitting TEXT NOT NULL REFERENCES sittings ON DELETE CASCADE,
        rater TEXT NOT NULL,
        item TEXT NOT NULL,
        scale REAL NOT NULL,
        workload INTEGER NOT NULL,
        scheme TEXT,
        leniency REAL,
        low REAL,
        high REAL,
        flags TEXT NOT NULL
    )""",
    "CREATE INDEX raters_by_sitting ON raters (sitting)",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_FIRST,)
