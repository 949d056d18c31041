"""Finding the inputs that give the answer away, or carry it."""
