"""The checker's own process: Redis, the proxy before it, the workers, and the verdict."""
