"""The schemes, and the splits that each makes."""
