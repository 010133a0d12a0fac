"""An index on an OpenSearch cluster, with the same hits in the same order as a local one."""

from implicata.retrieval.backends.opensearch.source import open_source

__all__ = ["open_source"]
