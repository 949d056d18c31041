"""What is said of a forecast."""
