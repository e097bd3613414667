"""Each rater against the others: habits, flags and agreement."""
