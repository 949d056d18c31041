"""From the text of cells to values: one file for each rule."""
