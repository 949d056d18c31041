"""Files, folders, the log and processes, as each system has them."""
