"""When a request may start: within the run's cap, the service's limits and what it has asked for."""

import threading
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from implicata.errors import ImplicataError

KEYED_REQUESTS = 500
"""The default cap on requests that carry a key, since each may cost money."""


@dataclass
class Errand:
    """The requests of one pair. Once one has failed the pair has no answer, so the rest are not sent."""

    failure: Exception | None = None


class Abandoned(Exception):
    """A request was not sent, because its errand had already failed."""


class Run:
    """What all the requests of a run share: their cap, and the reason for sending no more."""

    def __init__(self, max_requests: int | None) -> None:
        self._max_requests = max_requests
        self._counted = 0
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self.reason: ImplicataError | None = None

    def count(self, keyed: bool) -> None:
        """Called before each request, retries included."""
        if self._max_requests is None and not keyed:
            return
        cap = KEYED_REQUESTS if self._max_requests is None else self._max_requests
        with self._lock:
            self._counted += 1
            if self._counted <= cap:
                return
        raise self.stop(
            ImplicataError(
                f"The cap of {cap:,} requests is reached. Run again to go on from the cached replies,"
                " or raise --max-requests; --dry-run says how many are needed."
            )
        )

    def stop(self, reason: ImplicataError) -> ImplicataError:
        """Gives the first reason."""
        with self._lock:
            self.reason = self.reason or reason
            self._stopped.set()
            return self.reason

    def resume(self) -> None:
        self.reason = None
        self._stopped.clear()

    def check(self) -> None:
        if self.reason:
            raise self.reason.with_traceback(None)

    def sleep(self, seconds: float) -> None:
        self._stopped.wait(seconds)
        self.check()


class Pace:
    """One service's turns. It starts with one request at a time, so a bad key is tried once, and widens."""

    def __init__(self, at_once: int, interval: float) -> None:
        self._most, self._interval = at_once, interval
        self._width, self._growth = 1.0, 1.0
        self._under_way = 0
        self._next_start = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Held through a request's retries, so that a failing service is not sent new requests meanwhile."""
        with self._changed:
            self._changed.wait_for(lambda: self._under_way + 1 <= self._width)
            self._under_way += 1
        try:
            yield
        finally:
            with self._changed:
                self._under_way -= 1
                self._changed.notify_all()

    def wait(self, run: Run) -> None:
        """Returns when the next attempt may start."""
        while True:
            run.sleep(self._next_start - time.monotonic())
            with self._changed:
                if (now := time.monotonic()) >= self._next_start:
                    self._next_start = now + self._interval
                    return

    def widen(self) -> None:
        with self._changed:
            self._width = min(self._most, self._width + self._growth)

    def narrow(self, pause: float) -> None:
        """Halves the requests under way, lets none start for a while, and widens slowly from now on."""
        with self._changed:
            self._width, self._growth = max(1.0, self._width / 2), 1 / self._most
            self._next_start = max(self._next_start, time.monotonic() + pause)


class Locks:
    """A lock for each name, kept for as long as a thread holds it or waits for it."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    def __getitem__(self, name: Hashable) -> threading.Lock:
        with self._guard:
            return self._locks.setdefault(name, threading.Lock())
