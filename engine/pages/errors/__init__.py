"""Where predictions go wrong, and what that costs."""
