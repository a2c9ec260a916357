"""How one notebook gets its marks. Nothing here knows whose it is."""
