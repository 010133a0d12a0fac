"""Readers and writers, one file a format. `reading` and `writing` choose among them."""
