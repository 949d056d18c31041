"""What is said of a study of durations."""
