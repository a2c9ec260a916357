"""Assigning the final project, and marking a folder by its stages."""
