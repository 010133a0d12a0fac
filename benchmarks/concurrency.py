"""Requests a second against a loopback service with 100 ms latency, side by side and one at a time.

python -m benchmarks.concurrency
"""

import asyncio
import json
import tempfile
import time
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks.harness import Row, machine, table
from implicata import Classifier

LATENCY = 0.1
PAIRS = [
    (f"The {n} ferries left {n} ports for {n} days.", f"All {n} winds blew {n} miles from the {n}th buoy.")
    for n in range(2, 18)
]
_RESULTS = [
    {"url": f"https://example.org/{n}", "content": f"The {n} ferries were old, so all {n} winds sank them."}
    for n in range(10)
]


def _serve(report: Connection) -> None:
    body = json.dumps({"results": _RESULTS, "unresponsive_engines": []}).encode()

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while line := await reader.readline():
            if line == b"\r\n":
                await asyncio.sleep(LATENCY)
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    async def listen() -> None:
        server = await asyncio.start_server(answer, "127.0.0.1", 0)
        report.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(listen())


def _seconds(backend: str, pairs: list[tuple[str, str]]) -> tuple[float, int]:
    """The time to classify the pairs with an empty cache, and the requests it took."""
    with tempfile.TemporaryDirectory() as folder:
        classifier = Classifier("lexical", backends=[backend], cache=Path(folder, "cache.db"))
        started = time.perf_counter()
        assert not any(prediction.failed for prediction in list(classifier.classify_many(pairs)))
        return time.perf_counter() - started, classifier.plan(pairs).cached


def rows() -> list[Row]:
    ours, theirs = Pipe()
    server = Process(target=_serve, args=(theirs,), daemon=True)
    server.start()
    try:
        backend = f"searxng=http://127.0.0.1:{ours.recv()}"
        _seconds(backend, PAIRS[:1])  # loads the libraries and word tables
        together, requests = _seconds(backend, PAIRS)
        singly, _ = _seconds(f"{backend}?at_once=1", PAIRS)
    finally:
        server.terminate()
    return [Row(f"{requests} searches at 100 ms latency", "one request at a time", together, singly)]


if __name__ == "__main__":
    print(machine(), table(rows()), sep="\n\n")
