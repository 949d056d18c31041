"""The effect of a treatment that some rows got, and others did not."""
