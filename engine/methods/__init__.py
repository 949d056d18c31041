"""Encoders, schemes, models and metrics, each declared once."""
