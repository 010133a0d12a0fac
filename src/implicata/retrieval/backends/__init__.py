"""Remote services as sources of examples. docs/backends.md shows how to add one."""

from implicata.retrieval.backends.plan import Plan
from implicata.retrieval.backends.protocol import (
    Backend,
    Key,
    Passage,
    Rejected,
    Reply,
    Request,
    Rules,
    Snippet,
    TryAgain,
)
from implicata.retrieval.backends.remote import RemoteSources, open_remote

__all__ = [
    "Backend",
    "Key",
    "Passage",
    "Plan",
    "Rejected",
    "RemoteSources",
    "Reply",
    "Request",
    "Rules",
    "Snippet",
    "TryAgain",
    "open_remote",
]
