"""Requests to a cluster. An answer is whole, or it is an error."""

from collections.abc import Callable
from typing import Any, TypeVar

import tenacity

from implicata.errors import ImplicataError, InputError
from implicata.retrieval.backends.opensearch.address import AUTHORITY, PASSWORD, USER, Address, certificate_files
from implicata.retrieval.backends.secrets import worded

try:
    import opensearchpy
except ImportError as error:
    raise ImplicataError(
        "OpenSearch needs its client. Install the `opensearch` extra, or run `pip install opensearch-py`."
    ) from error

FORMAT = 1
ATTEMPTS, FIRST_WAIT = 6, 0.25
"""About 8 seconds in all, which is time enough for replicas to take over from a node that has gone."""
CONNECTIONS = 8
_SECONDS = 120

Result = TypeVar("Result")


class Unavailable(ImplicataError):
    """The cluster is busy, out of reach or missing a shard. It may do better in a moment."""


class Cluster:
    def __init__(self, url: str) -> None:
        self.address = Address.parse(url)
        self._client = opensearchpy.OpenSearch(
            self.address.nodes,
            http_auth=self.address.login,
            timeout=_SECONDS,
            pool_maxsize=CONNECTIONS,
            # The client's own retries only move on to the next node.
            max_retries=len(self.address.nodes) - 1,
            retry_on_timeout=True,
            **certificate_files(),
        )

    def persistently(self, attempt: Callable[[], Result]) -> Result:
        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Unavailable),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=tenacity.wait_exponential(FIRST_WAIT) + tenacity.wait_random(0, FIRST_WAIT),
            reraise=True,
        )(attempt)

    def send(self, method: str, endpoint: str, body: Any = None, **params: str) -> dict[str, Any]:
        """One attempt at an endpoint of the index."""
        shown, path = self.address.shown, f"/{self.address.index}/{endpoint}".rstrip("/")
        headers = {"content-type": "application/x-ndjson"} if endpoint == "_bulk" else None
        try:
            reply = self._client.transport.perform_request(method, path, params, body, headers=headers)
        except opensearchpy.SSLError as error:
            raise ImplicataError(
                f"TLS to {shown} failed: {worded(error.error)}. If the cluster has its own certificate"
                f" authority, set {AUTHORITY} to that PEM file."
            ) from None
        except opensearchpy.ConnectionError as error:
            raise Unavailable(f"{shown} did not answer ({type(error.info).__name__}).") from None
        except opensearchpy.TransportError as error:
            if error.error == "resource_already_exists_exception":
                return {}
            raise self._explained(error) from None
        except opensearchpy.SerializationError:
            reply = None
        if not isinstance(reply, dict):
            raise ImplicataError(f"{shown} did not answer as OpenSearch does. Check the URL.")
        return reply

    def aggregate(self, query: dict[str, Any], aggregations: dict[str, Any]) -> dict[str, Any]:
        body = {"size": 0, "track_total_hits": False, "query": query, "aggs": aggregations}

        def attempt() -> dict[str, Any]:
            reply = self.send("POST", "_search", body, allow_partial_search_results="false")
            # With a node down, a reply can lack a shard and still count no failure.
            shards = reply.get("_shards", {})
            whole = shards.get("failed") == 0 and shards.get("successful") == shards.get("total")
            if not whole or reply.get("timed_out") is not False:
                raise Unavailable(f"{self.address.shown} searched only part of the index.")
            return dict(reply["aggregations"])

        return self.persistently(attempt)

    def check_format(self) -> None:
        indexes: list[Any] = [*self.persistently(lambda: self.send("GET", "_mapping")).values()]
        for index in indexes or [None]:
            try:
                version = index["mappings"]["_meta"]["implicata"]
            except (KeyError, TypeError):
                problem = "is not an index that `implicata index` made. Choose another name."
                raise InputError(problem, self.address.shown) from None
            if version > FORMAT:
                problem = f"has format {version}, from a newer implicata. Upgrade implicata to use it."
                raise InputError(problem, self.address.shown)

    def _explained(self, error: opensearchpy.TransportError) -> ImplicataError:
        shown, status = self.address.shown, error.status_code
        if status in (401, 403) and error.error != "cluster_block_exception":
            return ImplicataError(
                f"{shown} refused us (HTTP {status}). Set {USER} and {PASSWORD} to a user with access."
            )
        if error.error == "index_not_found_exception":
            return NoSuchIndex(f"there is no such index. `implicata index PATH... -o {shown}` loads one.", shown)
        kind = Unavailable if status in (429, 502, 503, 504) else ImplicataError
        return kind(f"{shown} answered HTTP {status}: {worded(_reason(error.info) or error.error)}.")


class NoSuchIndex(InputError):
    pass


def _reason(reply: Any) -> str | None:
    """The innermost cause that the cluster names."""
    cause: Any = reply.get("error") if isinstance(reply, dict) else None
    reason = None
    while isinstance(cause, dict):
        reason = cause.get("reason") or reason
        cause = cause.get("caused_by")
    return reason
