"""Chooses the examples that the neural method votes with, and gives them their relation vectors."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from implicata.inference.encoder import Encoder
from implicata.parallel import chunks, ordered_map
from implicata.progress import progress
from implicata.retrieval.examples import Floats
from implicata.retrieval.index.mining import recorded, saved
from implicata.retrieval.index.records import as_example, passage
from implicata.retrieval.index.store import VECTORS, Store, vector_layout
from implicata.retrieval.index.workers import Workers
from implicata.retrieval.index.writing import write_store
from implicata.retrieval.selection import balanced, ticket

BATCH = 256


def select(store: Store, most: int, folder: Path, workers: Workers) -> Store:
    """A store of its own for a balanced selection of at most `most` examples."""
    chosen = np.full(len(store), most >= len(store))
    if most < len(store):
        tickets = np.concatenate(list(workers.map(_tickets, store.texts())))
        chosen[balanced(store.connective_numbers(), tickets, most)] = True
    texts = chunks(compress(chain.from_iterable(store.texts()), chosen), 4000)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        return write_store(list(saved(workers.map(recorded, texts), Path(scratch))), folder, workers)


def encode(
    selection: Store, encoder: Encoder, threads: int, label: str | None, journal: Path, earlier: Sequence[Path] = ()
) -> Store:
    """Adds the vectors. Those in `journal` or an `earlier` file are used again; new ones join `journal`."""
    layout = vector_layout(len(encoder.head.bias))
    with journal.open("ab") as cut:
        # A run that was killed may have written part of an entry.
        cut.truncate(cut.tell() - cut.tell() % layout.itemsize)
    known = np.concatenate([np.fromfile(file, layout) for file in (journal, *earlier)])
    known = known[known["passage"].argsort()]
    known_passages = known["passage"].copy()

    def entries(texts: list[bytes]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        found = np.zeros(len(texts), layout)
        found["passage"] = np.frombuffer(b"".join(map(_passage_digest, texts)), "<u8")
        places = known_passages.searchsorted(found["passage"])
        new = places == known_passages.searchsorted(found["passage"], side="right")
        found[~new] = known[places[~new]]
        examples = map(as_example, compress(texts, new))
        found["vector"][new] = encoder.read([(example.arg1, example.arg2) for example in examples]).vectors
        return found, new

    with (
        progress(label or "", len(selection), shown=bool(label)) as advance,
        ThreadPoolExecutor(threads) as pool,
        journal.open("ab", buffering=0) as log,
        (selection.folder / VECTORS).open("wb") as vectors,
    ):
        for found, new in ordered_map(pool, entries, _batches(selection), 2 * threads):
            log.write(found[new].tobytes())
            vectors.write(found.tobytes())
            advance(len(found))
    return Store.finish(selection.folder, selection.digest, selection.connectives)


def _batches(store: Store) -> Iterator[list[bytes]]:
    return chunks(chain.from_iterable(store.texts()), BATCH)


def _tickets(texts: list[bytes]) -> Floats:
    return np.array([ticket(as_example(text)) for text in texts])


def _passage_digest(text: bytes) -> bytes:
    return hashlib.blake2b(passage(text), digest_size=8).digest()
