"""Tasks, kinds of input, encoders, models, schemes and metrics, each declared once."""
