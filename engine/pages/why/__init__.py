"""What makes a prediction."""
