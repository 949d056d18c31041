"""From a table and a study to a result."""
