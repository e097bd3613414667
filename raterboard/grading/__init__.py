"""From ratings to essay scores, composites and grades, in exact arithmetic."""
