"""`roberta-large` as a teacher: it fills a mask between neighbouring sentences with a connective."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from implicata.files import whole
from implicata.inference.encoder import Encoder
from implicata.inference.prompts import Prompt
from implicata.parallel import chunks
from training.export import export
from training.network import Network

REPOSITORY = "FacebookAI/roberta-large"
REVISION = "722cf37b1afa9454edce342e7895e588b6ff1d59"
LAYERS = 24
_CHUNK = 1000


def teacher_states(folder: Path, prompts: Sequence[Prompt], work: Path, threads: int) -> Tensor:
    """The teacher's state at each mask, through our own int8 conversion. Each chunk is saved as it is done."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    stop, comma = map(tokenizer.token_to_id, ".,")
    # The teacher is not adapted to our joint, so it gets the one it knows: "Arg1. <mask>, arg2."
    prompts = [
        Prompt([*tokens[: mask - 1], stop, tokens[mask], comma, *tokens[mask + 1 :]], mask, shortened)
        for tokens, mask, shortened in prompts
    ]
    work.mkdir(exist_ok=True)
    if not (scales := work / "scales.safetensors").exists():
        with whole(scales) as scratch:
            export(Network(folder, [0] * LAYERS, 1), folder, prompts[:100], scratch)
    encoder = Encoder(folder, scales)

    def states(number: int, chunk: list[Prompt]) -> np.ndarray:
        if not (path := work / f"{number}.npy").exists():
            with whole(path) as scratch:
                np.save(scratch, encoder.states(chunk))
        return np.load(path)

    with ThreadPoolExecutor(threads) as pool:
        done = pool.map(states, range(len(prompts)), chunks(prompts, _CHUNK))
        return torch.from_numpy(np.concatenate(list(done)))


def word_logits(folder: Path, states: Tensor, words: Sequence[str]) -> Tensor:
    """The teacher's own logit for each word, which must be one token, as the first of a sentence."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokens = [tokenizer.token_to_id(f"Ġ{word}") for word in words]
    with safe_open(folder / "model.safetensors", "pt") as stored:
        dense, norm = (
            [stored.get_tensor(f"lm_head.{name}.{part}") for part in ("weight", "bias")]
            for name in ("dense", "layer_norm")
        )
        embeddings = stored.get_tensor("roberta.embeddings.word_embeddings.weight")[tokens]
        bias = stored.get_tensor("lm_head.bias")[tokens]
    hidden = functional.gelu(functional.linear(states, *dense))
    return functional.layer_norm(hidden, hidden.shape[-1:], *norm) @ embeddings.T + bias
