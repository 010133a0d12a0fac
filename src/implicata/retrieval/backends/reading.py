"""Has a backend read a reply, and distrusts both."""

from implicata.errors import ImplicataError
from implicata.retrieval.backends.protocol import Backend, Passage, Reply, Request, Snippet, TryAgain

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What reading JSON of the wrong shape raises."""


def read(backend: Backend, request: Request, reply: Reply) -> list[Passage | Snippet | Request]:
    try:
        found = [item if isinstance(item, Request) else _clean(item) for item in backend.read(request, reply)]
    except MALFORMED as error:
        problem = f"{type(error).__name__}: {error}"
        raise TryAgain(f"its reply is not what was expected ({problem}). Check its URL") from None
    if any(isinstance(item, Request) and item.follow_ups >= request.follow_ups for item in found):
        raise ImplicataError(f"{backend.name} asks for more requests than it declared in `follow_ups`")
    return found


def _clean(item: Passage | Snippet) -> Passage | Snippet:
    # JSON can hold a lone surrogate, which no encoding can pass on.
    text, source = (item[0].encode(errors="replace").decode(), (item[1] or "").encode(errors="replace").decode())
    return type(item)(text, source)
