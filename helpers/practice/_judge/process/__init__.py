"""The judge's own process. It holds the server, the clock, the model and the verdict."""
