"""Which rows of a Grid are data, and what its columns are called."""
