"""The models of how long something lasts."""
