"""The process that does the work, and the window's side of it."""
