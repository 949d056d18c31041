"""Chart descriptions to matplotlib figures."""
