"""Gets RoBERTa and converts it, once, into the folder that the encoder reads."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from implicata.errors import ImplicataError, InputError
from implicata.files import StrPath, built_once, home
from implicata.progress import progress
from implicata.retrieval.connectives import CUES

REPOSITORY = "FacebookAI/roberta-base"
REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
BASE_FILES = ("model.safetensors", "tokenizer.json")
SHIPPED_WEIGHTS = Path(__file__).parent.parent / "data" / "weights.safetensors"
CONVERSION = 1
"""Rises when the same weights would give other vectors, so that models and indexes are made again."""
FIRST_POSITION = 2


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Weights:
    """Our own numbers: adapters, activation scales and the head."""

    path: Path
    tensors: dict[str, NDArray[Any]]
    about: dict[str, Any]

    @classmethod
    def load(cls, path: StrPath | None = None) -> "Weights":
        path = Path(path or SHIPPED_WEIGHTS)
        try:
            with safe_open(path, "numpy") as file:
                about = json.loads(file.metadata()["implicata"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError, KeyError, TypeError) as error:
            raise InputError("not a weights file. `python -m training` makes one.", path) from error
        if tuple(about["cues"]) != CUES:
            raise InputError("made for another table of connectives. Run `python -m training` again.", path)
        return cls(path, tensors, about)

    @cached_property
    def fingerprint(self) -> str:
        """Equal only if the vectors are. The weights name their base model by hash, so this covers it too."""
        return f"{file_digest(self.path)[:12]}v{CONVERSION}"


def converted(weights: Weights, base: StrPath | None, offline: bool, show_progress: bool) -> Path:
    """The folder of the converted model. Any number of processes may ask at once."""
    folder = home() / "models" / weights.fingerprint
    with built_once(folder) as scratch:
        if scratch:
            source = Path(base) if base else download(offline, show_progress)
            with progress("Converting the encoder (first use only)", None, show_progress):
                _check(source, weights)
                _convert(source, weights, scratch)
    return folder


def download(offline: bool = False, show_progress: bool = False) -> Path:
    """The folder of the pinned base model, fetched unless the Hugging Face cache has it."""
    from huggingface_hub import hf_hub_download

    try:
        with progress(f"Fetching {REPOSITORY} (500 MB, first use only)", None, show_progress):
            paths = [
                hf_hub_download(REPOSITORY, name, revision=REVISION, local_files_only=offline) for name in BASE_FILES
            ]
    # The client lets errors of its HTTP library through, and which library that is varies by release.
    except Exception as error:
        reason = "--offline forbids it" if offline else type(error).__name__
        raise ImplicataError(
            f"The neural method needs {REPOSITORY} once, and it could not be downloaded ({reason}). Run again"
            f" with a network, or put its {' and '.join(BASE_FILES)} in a folder and pass --model FOLDER, or use"
            " --method lexical, which needs no model."
        ) from error
    return Path(paths[0]).parent


def _check(source: Path, weights: Weights) -> None:
    for name in BASE_FILES:
        if not (source / name).is_file():
            raise InputError(f"has no {name}. Copy it from {REPOSITORY}, revision {REVISION}.", source)
    if file_digest(source / BASE_FILES[0]) != weights.about["base"]:
        raise InputError(
            f"is damaged, or is not the model that the weights were trained on. Delete it and fetch"
            f" {REPOSITORY}, revision {REVISION}, again.",
            source / BASE_FILES[0],
        )


def _convert(source: Path, weights: Weights, folder: Path) -> None:
    import onnx

    from implicata.inference.graph import build_graph

    def base(name: str) -> NDArray[Any]:
        # Opened for each tensor, so that the pages of the whole file are never resident together.
        with safe_open(source / BASE_FILES[0], "numpy") as file:
            return np.asarray(file.get_tensor(f"roberta.{name}"))

    folder.mkdir()
    shutil.copyfile(source / BASE_FILES[1], folder / "tokenizer.json")
    np.save(folder / "words.npy", base("embeddings.word_embeddings.weight").astype(np.float16))
    positions = base("embeddings.position_embeddings.weight")[FIRST_POSITION:]
    np.save(folder / "positions.npy", positions + base("embeddings.token_type_embeddings.weight")[0])
    graph = build_graph(base, weights.tensors, weights.about["layers"])
    onnx.save_model(graph, folder / "encoder.onnx", save_as_external_data=True, location="encoder.data")
