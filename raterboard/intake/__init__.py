"""From files and settings to a checked sitting."""
