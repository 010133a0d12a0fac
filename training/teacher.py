"""`roberta-large` as a teacher: its state at a mask between neighbouring sentences."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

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
