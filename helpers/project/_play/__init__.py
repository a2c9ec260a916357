"""The game that ``project play`` shows. It runs in the checker's process."""
