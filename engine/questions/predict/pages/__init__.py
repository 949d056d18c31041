"""The pages that only a fitted candidate has."""
