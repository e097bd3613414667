"""Who marked with whom: teams, linked groups and the links that hold them together."""
