"""The real backends: a private server of this kernel's, or one database on someone's server."""
