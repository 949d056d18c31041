"""The pages of an effect."""
