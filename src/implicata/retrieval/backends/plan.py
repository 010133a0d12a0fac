"""What a run would cost, worked out without sending anything."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from implicata.retrieval.backends.pacing import KEYED_REQUESTS


@dataclass
class Needs:
    """What the pairs need from one backend."""

    backend: str
    keyed: bool
    stores: bool
    queries: int = 0
    stored: set[str] = field(default_factory=set)
    """The keys of the replies that are cached."""
    missing: dict[str, int] = field(default_factory=dict)
    """By the key of each reply known to be missing, the most requests that it and its hits would cost."""


@dataclass(frozen=True)
class Plan:
    pairs: int
    needs: Sequence[Needs]
    max_requests: int | None

    @property
    def keys(self) -> set[str]:
        return {key for needs in self.needs for key in needs.stored}

    @property
    def cached(self) -> int:
        return len(self.keys)

    @property
    def least(self) -> int:
        """Requests still to send, if no search has a hit."""
        return sum(len(needs.missing) for needs in self.needs)

    @property
    def most(self) -> int:
        """Requests still to send, if every search has all its hits. Retries and redirects come on top."""
        return sum(sum(needs.missing.values()) for needs in self.needs)

    def __str__(self) -> str:
        lines = [f"Pairs to search for: {self.pairs:,}"]
        for needs in self.needs:
            least, most = len(needs.missing), sum(needs.missing.values())
            to_send = f"{least:,}" if least == most else f"{least:,} to {most:,}"
            lines.append(
                f"{needs.backend}: {needs.queries:,} distinct queries; {to_send} requests to send,"
                f" {len(needs.stored):,} cached"
            )
            if not needs.stores:
                lines.append(f"{needs.backend}'s replies are not cached without --store-restricted.")
        cap = KEYED_REQUESTS if self.max_requests is None else self.max_requests
        capped = (needs for needs in self.needs if needs.keyed or self.max_requests is not None)
        if sum(sum(needs.missing.values()) for needs in capped) > cap:
            lines.append(f"The run stops after {cap:,} requests. Raise --max-requests to be sure it finishes.")
        return "\n".join(lines)
