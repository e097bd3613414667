"""A stored sitting while people work on it: their edits and uploads, and the results so far."""
