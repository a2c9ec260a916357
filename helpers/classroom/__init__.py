"""Assignments, grading and gradebooks. Use them through ``keeping-score assign`` and ``grade``."""

__all__: list[str] = []
