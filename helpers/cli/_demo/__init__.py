"""The parts of ``keeping-score demo``."""
