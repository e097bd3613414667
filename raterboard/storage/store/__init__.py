"""The store of sittings: a SQLite database, and the uploaded files beside it."""
