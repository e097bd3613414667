"""Whether to adjust, by which scheme, and how far that advice can be trusted."""
