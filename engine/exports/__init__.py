"""Everything that is written for the user."""
