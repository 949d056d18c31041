"""The effect of a change that began on a date."""
