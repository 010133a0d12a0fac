"""An OpenSearch index beside a local one, in CPU seconds. It needs a cluster, so it runs only on its own.

python -m benchmarks.cluster CORPUS PAIRS http://HOST:PORT/NEW-INDEX
"""

import json
from pathlib import Path

from opensearchpy import OpenSearch

from benchmarks.harness import Row, Run, implicata
from benchmarks.inputs import main, searched_pairs, write_pairs, write_tenth
from implicata.retrieval.backends.opensearch.address import Address, certificate_files

PAIRS = 1_000


def run(corpus: Path, pairs: Path, work: Path, url: str) -> list[Row]:
    tenth, index = write_tenth(corpus, work / "tenth.jsonl.gz"), work / "index"
    written = write_pairs(searched_pairs(pairs), PAIRS, work / "pairs.jsonl")
    lexical = ("--method", "lexical", "--quiet")
    building = implicata("index", tenth, "-o", index, *lexical)
    near = implicata("classify", written, "--index", index, *lexical, keep_output=True)

    address = Address.parse(url)
    client = OpenSearch(address.nodes, http_auth=address.login, timeout=120, **certificate_files())

    def on_cluster(*words: object) -> tuple[Run, float]:
        """The run, and the CPU seconds that all nodes spent meanwhile."""
        before = _cpu_seconds(client)
        return implicata(*words, *lexical, keep_output=True), _cpu_seconds(client) - before

    loading, indexing = on_cluster("index", tenth, "-o", url, "--json")
    far, searching = on_cluster("classify", written, "--backend", f"opensearch={url}")
    if far.output != near.output:
        raise SystemExit("The predictions differ. The URL must name an index that holds nothing else.")
    size = client.indices.stats(index=address.index)["_all"]["primaries"]["store"]["size_in_bytes"]
    loaded = f"{json.loads(loading.output)['examples']:,} examples, {size / 1e6:.0f} MB a copy"
    return [
        Row(f"Loading a tenth ({loaded}): indexer", "A local index", loading.cpu_seconds, building.cpu_seconds),
        Row("The same: all nodes", "A local index", indexing, building.cpu_seconds),
        Row("A lexical pair: client", "The local index", far.cpu_seconds / PAIRS, near.cpu_seconds / PAIRS),
        Row("The same: all nodes", "The local index", searching / PAIRS, near.cpu_seconds / PAIRS),
    ]


def _cpu_seconds(client: OpenSearch) -> float:
    nodes = client.nodes.stats(metric="process")["nodes"].values()
    return sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000


if __name__ == "__main__":
    main(run)
