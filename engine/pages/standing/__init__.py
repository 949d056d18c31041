"""How good each candidate is, and how it compares."""
