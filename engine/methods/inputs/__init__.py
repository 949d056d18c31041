"""How columns become the lines that a model is given."""
