"""Who may come in, what is kept for them, and how they share the machine."""
