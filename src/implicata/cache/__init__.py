"""The SQLite store of search replies."""

from implicata.cache.store import PAGE, UNREAD, Cache, Entry, default_path, key_of

__all__ = ["PAGE", "UNREAD", "Cache", "Entry", "default_path", "key_of"]
