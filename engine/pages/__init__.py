"""What the window and the reports say, described once as plain values."""
