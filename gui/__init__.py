"""The window. It shows values and reports edits; every figure comes from the engine. Internal."""
