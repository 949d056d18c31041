"""A chosen model at work: its ranges, its reasons, and the watch that is kept on it."""
