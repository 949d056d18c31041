"""Formulas as in Excel. A parser reads them, and NumPy and Arrow compute them on whole columns."""
