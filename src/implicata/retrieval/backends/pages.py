"""Fetches result pages, whose URLs come from strangers, safely and politely."""

import time
from urllib.parse import urljoin, urlsplit

from protego import Protego

from implicata.retrieval.backends.addresses import checked_address, is_public, parsed
from implicata.retrieval.backends.client import pause_asked, retried
from implicata.retrieval.backends.pacing import Locks, Run
from implicata.retrieval.backends.protocol import Rejected, Reply, TryAgain
from implicata.retrieval.backends.transport import NoNetwork, Wire, user_agent

LARGEST_PAGE = 2_000_000
DEADLINE = 20
HOST_INTERVAL = 1.0
LONGEST_DELAY = 30
"""A site that asks for more seconds than this between requests is left alone."""
MOST_REDIRECTS = 5
_ATTEMPTS = 2
_ROBOTS_LIFE = 24 * 3600
_AGENT = "implicata"
_TEXT_TYPES = ("text/html", "application/xhtml+xml", "text/plain")


class Pages:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._locks = Locks()
        self._robots: dict[str, tuple[Protego | None, float]] = {}
        self._last_visit: dict[str, float] = {}
        self._rest_until: dict[str, float] = {}

    def fetch(self, url: str) -> Reply:
        """The start of a text page. Raises `Rejected` with the reason why it may not or cannot be read."""
        reply = self._followed(url, is_page=True)
        if reply.status != 200:
            raise Rejected(f"HTTP {reply.status}")
        if not _is_text(reply):
            raise Rejected("not HTML or plain text")
        if len(reply.body) <= LARGEST_PAGE:
            return reply
        # A cut inside a character would spoil the decoding of the whole page.
        start = reply.body[:LARGEST_PAGE]
        return Reply(start.rpartition(b" ")[0] or start, reply.status, reply.headers)

    def _followed(self, url: str, is_page: bool) -> Reply:
        for _ in range(MOST_REDIRECTS + 1):
            reply = self._hop(url, is_page)
            if not (300 <= reply.status < 400 and "location" in reply.headers):
                return reply
            try:
                url = urljoin(url, reply.headers["location"])
            except ValueError:
                raise Rejected("a redirect to something that is not a URL") from None
        raise Rejected(f"more than {MOST_REDIRECTS} redirects")

    def _hop(self, url: str, is_page: bool) -> Reply:
        url, host, port = parsed(url)
        address = retried(lambda: checked_address(host, port), self._run, _ATTEMPTS)
        interval = max(HOST_INTERVAL, self._crawl_delay(url) if is_page else 0)
        return retried(lambda: self._get(url, host, address, interval, is_page), self._run, _ATTEMPTS)

    def _crawl_delay(self, url: str) -> float:
        """Raises `Rejected` unless the site's robots.txt allows the URL."""
        place = urlsplit(url)._replace(path="/robots.txt", query="", fragment="").geturl()
        with self._locks[place]:
            robots, expires = self._robots.get(place, (None, 0))
            if time.time() > expires:
                robots = self._read_robots(place)
                self._robots[place] = robots, time.time() + _ROBOTS_LIFE
        if robots is None:
            raise Rejected("its robots.txt could not be read")
        if not robots.can_fetch(url, _AGENT):
            raise Rejected("its robots.txt forbids it")
        return robots.crawl_delay(_AGENT) or 0

    def _read_robots(self, url: str) -> Protego | None:
        try:
            reply = self._followed(url, is_page=False)
        except NoNetwork:
            raise
        except Rejected:
            return None
        return Protego.parse(reply.body.decode("utf-8-sig", "replace"))

    def _get(self, url: str, host: str, address: str, interval: float, is_page: bool) -> Reply:
        agent = user_agent("--fetch-pages" if is_public(address) else None)
        with self._locks[host], Wire(address) as wire:
            start = max(self._last_visit.get(host, 0) + interval, self._rest_until.get(host, 0))
            if max(interval, start - time.time()) > LONGEST_DELAY:
                raise Rejected(f"the site asks for more than {LONGEST_DELAY} seconds between requests")
            self._run.sleep(start - time.time())
            self._run.count(keyed=False)
            try:
                reply = wire.exchange(
                    "GET",
                    url,
                    DEADLINE,
                    LARGEST_PAGE,
                    lambda head: head.status == 200 and (not is_page or _is_text(head)),
                    headers={"User-Agent": agent, "Accept": ", ".join(_TEXT_TYPES)},
                )
            finally:
                self._last_visit[host] = time.time()
            self._rest_until[host] = time.time() + pause_asked(reply)
        if reply.status == 429 or reply.status >= 500:
            raise TryAgain(f"HTTP {reply.status}")
        return reply


def _is_text(reply: Reply) -> bool:
    return reply.headers.get("content-type", "").partition(";")[0].strip().lower() in _TEXT_TYPES
