"""Choosing how categories are encoded, and seeing and saving the codes."""
