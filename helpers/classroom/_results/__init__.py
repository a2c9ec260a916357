"""Whose the marks are, and what the results folder holds. Nothing here knows of notebooks."""
