"""What is shown before a run: columns, steps, splits and codes."""
