"""From the bytes of a file to a Grid: one file for each format."""
