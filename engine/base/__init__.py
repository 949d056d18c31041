"""What every package may use: errors, wording and progress."""
