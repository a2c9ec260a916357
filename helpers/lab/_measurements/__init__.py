"""Measurements of a real server that lessons show, a module each.

A module's docstring is its title and method. ``measure(r, scale=1.0)`` returns table rows.
"""
