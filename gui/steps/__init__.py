"""Preparing the table by mouse."""
