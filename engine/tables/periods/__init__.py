"""A table as series that run through equal periods."""
