"""The models and their arithmetic."""
