"""Reads an index on this machine."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from implicata.errors import InputError
from implicata.files import StrPath
from implicata.inference.encoder import Encoder
from implicata.inference.model import SHIPPED_WEIGHTS
from implicata.retrieval.index.manifest import Manifest, damaged
from implicata.retrieval.index.store import Store
from implicata.retrieval.queries import Queries
from implicata.retrieval.source import Hits
from implicata.retrieval.table import Table


class LocalIndex:
    """Everything is mapped on opening, so a run is not disturbed when the index is added to."""

    def __init__(self, name: str, examples: Store, selection: Store | None, encoder: str | None) -> None:
        self._folder, self._encoder = examples.folder.parent, encoder
        self._table = examples.table()
        self._encoded = None if selection is None else selection.table()
        self._signature = f"{name}:{examples.digest}"
        if selection is not None:
            self._signature += f"/{len(selection)}:{selection.digest[:6]}"

    @classmethod
    def open(cls, path: StrPath) -> Self:
        if "://" in str(path):
            raise InputError("--index takes a folder. For an index on a cluster, use --backend opensearch=URL.")
        folder = Path(path)
        manifest = Manifest.load(folder)
        try:
            examples = Store.load(folder / manifest.examples)
            current = manifest.encoded_from == examples.digest
            selection = Store.load(folder / manifest.encoded) if manifest.encoded and current else None
            return cls("local", examples, selection, manifest.encoder)
        except (FileNotFoundError, ValueError, TypeError) as error:
            if Manifest.load(folder) != manifest:
                return cls.open(folder)
            raise damaged(folder) from error

    def search(self, batch: Sequence[Queries]) -> list[Hits]:
        return [self._table.hits(queries) for queries in batch]

    def encoded(self, encoder: Encoder) -> Table:
        """The examples that the neural method votes with."""
        fix = f"implicata index -o {shlex.quote(str(self._folder))}{_flags_for(encoder)}"
        if self._encoded is None:
            raise InputError(
                f"was last built with --method lexical. Use that method, or encode it with `{fix}`.", self._folder
            )
        if self._encoder != encoder.fingerprint:
            raise InputError(f"was encoded with other weights. Encode it again with `{fix}`.", self._folder)
        return self._encoded

    def signature(self) -> str:
        return self._signature


def _flags_for(encoder: Encoder) -> str:
    path = encoder.weights.path
    return "" if path == SHIPPED_WEIGHTS else f" --weights {shlex.quote(str(path))}"
