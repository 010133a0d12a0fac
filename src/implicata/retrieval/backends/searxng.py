"""SearXNG: a metasearch engine that users host themselves."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from implicata.errors import ImplicataError
from implicata.retrieval.backends.protocol import Reply, Request, Rules, Snippet, TryAgain
from implicata.retrieval.backends.service import Service, quoted


class SearXNG(Service):
    name = "searxng"
    rules = Rules(at_once=16)
    defaults: ClassVar[dict[str, str | int]] = {"pages": 1, "engines": ""}

    def request(self, left: str, right: str) -> Request:
        params: dict[str, str | int] = {"q": quoted(left, right), "format": "json", "language": "en", "pageno": 1}
        if self.settings["engines"]:
            params["engines"] = str(self.settings["engines"])
        url = self.url.removesuffix("/search") + "/search"
        return Request(url, params, follow_ups=int(self.settings["pages"]) - 1, context=frozenset())

    def read(self, request: Request, reply: Reply) -> Iterator[Snippet | Request]:
        answer = reply.json()
        if silent := answer.get("unresponsive_engines"):
            names = ", ".join(sorted({engine for engine, *_ in silent}))
            raise TryAgain(
                f"no answer from {names}. Leave out {names}: disable them in settings.yml,"
                " or list the other engines, as in searxng=URL?engines=A,B"
            )
        results = answer["results"]
        yield from (Snippet(result.get("content") or "", result.get("url")) for result in results)
        # There is no last-page flag: the end is a page that adds nothing.
        seen = request.context | {result["url"] for result in results if result.get("url")}
        if request.follow_ups and seen != request.context:
            params = {**request.params, "pageno": int(request.params["pageno"]) + 1}
            yield replace(request, params=params, follow_ups=request.follow_ups - 1, context=seen)

    def explain(self, reply: Reply) -> None:
        if reply.status == 403:
            raise ImplicataError("HTTP 403, so JSON is off. Add json to search.formats in its settings.yml")
        if reply.status == 429:
            raise TryAgain("HTTP 429 from its limiter. Set server.limiter to false in settings.yml", wait=0)
