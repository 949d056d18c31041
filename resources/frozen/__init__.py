"""Building the packaged executable."""
