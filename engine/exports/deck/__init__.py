"""A report as a PowerPoint deck."""
