"""Where a result came from."""
