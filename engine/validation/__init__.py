"""From a Plan to Scores."""
