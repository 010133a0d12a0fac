"""Google's results through SerpApi, which charges for each search."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from implicata.errors import ImplicataError
from implicata.retrieval.backends.protocol import Key, Reply, Request, Rules, Snippet, TryAgain
from implicata.retrieval.backends.service import Service, quoted

_PAGE_SIZE = 10


class SerpApi(Service):
    name = "serpapi"
    rules = Rules(at_once=16, timeout=60, key=Key("SERPAPI_API_KEY", parameter="api_key"))
    default_url = "https://serpapi.com/search.json"
    defaults: ClassVar[dict[str, str | int]] = {"pages": 1}

    def request(self, left: str, right: str) -> Request:
        return Request(
            self.url,
            {"engine": "google", "q": quoted(left, right), "gl": "us", "hl": "en", "nfpr": 1, "start": 0},
            follow_ups=int(self.settings["pages"]) - 1,
        )

    def read(self, request: Request, reply: Reply) -> Iterator[Snippet | Request]:
        answer = reply.json()
        # A search that finds nothing has an error too, so only the status tells the two apart.
        if answer.get("search_metadata", {}).get("status") != "Success":
            raise TryAgain(answer.get("error") or "the search did not finish")
        for result in answer.get("organic_results", ()):
            yield Snippet(result.get("snippet") or "", result.get("link"))
        if request.follow_ups and answer.get("serpapi_pagination", {}).get("next_link"):
            params = {**request.params, "start": int(request.params["start"]) + _PAGE_SIZE}
            yield replace(request, params=params, follow_ups=request.follow_ups - 1)

    def explain(self, reply: Reply) -> None:
        if reply.status == 429 and "run out" in (error := reply.json()["error"]).lower():
            raise ImplicataError(f"{error} Renew the plan, and the same command goes on from here")
