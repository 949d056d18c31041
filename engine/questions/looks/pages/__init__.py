"""The pages of the closer looks."""
