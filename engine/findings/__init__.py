"""From Scores to a Result: intervals, verdicts and warnings."""
