"""What a result means: intervals, comparisons, checks and advice."""
