"""Files to Table."""
