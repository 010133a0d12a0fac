"""Rebuilds the word tables and the encoder's weights from raw text, and with --labels the shipped settings."""

import argparse
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

# Every length of prompt has matrix kernels of its own, and the default cache is too small to keep them.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "8192")

from implicata import Pair, build_index
from implicata.evaluation.dataset import Dataset
from implicata.formats.corpus import Corpus
from implicata.formats.reading import read
from implicata.inference.model import SHIPPED_WEIGHTS
from training.calibration import write_settings
from training.lexicon import write_lexicon
from training.material import Material
from training.phrases import write_phrases

UNLABELLED_PAIRS = 600


def texts(corpus: Path) -> Iterator[tuple[str, str]]:
    """Each document's prose, and the name of its file, which stands for its genre."""
    for file in Corpus([corpus]).files:
        yield from ((document.prose(), file.name) for document in Corpus([file]).documents())


def main() -> None:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of raw text, in any form that `implicata index` reads")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="keeps finished stages")
    parser.add_argument("--output", type=Path, default=SHIPPED_WEIGHTS.parent, help="by default, the package's data")
    parser.add_argument("--labels", type=Path, nargs="+", default=[], help="implicit relations to calibrate on")
    parser.add_argument("--settings-only", action="store_true", help="keep the tables and weights in --output")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of examples; 0.01 is a trial")
    options = parser.parse_args()
    corpus, work, output = options.corpus, options.work, options.output
    for folder in (work, output):
        folder.mkdir(parents=True, exist_ok=True)

    if not options.settings_only:
        write_lexicon((text for text, _ in texts(corpus)), output / "words.tsv")
        write_phrases((text for text, _ in texts(corpus)), output / "phrases.tsv")
    material = Material()
    for text, genre in texts(corpus):
        material.add(text, genre)
    if not options.settings_only:
        from training.recipe import Recipe

        Recipe(material, work, options.scale).write_weights(output / SHIPPED_WEIGHTS.name)
    if options.labels:
        data = Dataset.of(chain.from_iterable(map(read, options.labels)), str(options.labels[0]))
        unlabelled = [Pair(each.arg1, each.arg2) for each in material.unmarked_sample(UNLABELLED_PAIRS, 600)]
        build_index([corpus], work / "index", method="lexical")
        write_settings(data, unlabelled, output / SHIPPED_WEIGHTS.name, work / "index", output)


if __name__ == "__main__":
    main()
