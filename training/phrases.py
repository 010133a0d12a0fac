"""Counts the commonest word bigrams in raw text. They rank the queries for remote backends."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from implicata.retrieval.query_ranking import WORDS
from implicata.text.sentences import paragraphs
from implicata.text.tokens import ngrams, words

SIZE = 20_000


def write_phrases(texts: Iterable[str], path: Path) -> None:
    counts: Counter[str] = Counter()
    for text in texts:
        for start, end in paragraphs(text):
            tokens = words(text[start:end])
            counts[WORDS] += len(tokens)
            counts.update(ngrams(tokens, 2))
    common = sorted(counts.most_common(SIZE), key=lambda item: (-item[1], item[0]))
    path.write_text("".join(f"{phrase}\t{count}\n" for phrase, count in common), encoding="utf-8")
