"""The real backends: a private server of this kernel's, or one database on someone's server."""

from helpers._backends.real._database import RealDatabase

__all__ = ["RealDatabase"]
