"""A random two-layer model in RoBERTa's layout. It goes through the real conversion and runtime in milliseconds."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from implicata.inference.graph import PROJECTIONS
from implicata.inference.model import file_digest
from implicata.retrieval.connectives import CUES
from implicata.text.lexicon import lexicon

WIDTH, LAYERS = 64, 2


def write_tiny_model(folder, seed=0):
    """Writes the base model into `folder`, and returns the path of weights that go with it."""
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=4000,
        special_tokens=["<s>", "<pad>", "</s>", "<mask>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(list(lexicon().frequency)[:3000], trainer)
    tokenizer.save(str(folder / "tokenizer.json"))

    random = np.random.default_rng(seed)

    def noise(*shape):
        return (random.normal(size=shape) / shape[-1] ** 0.5).astype(np.float32)

    base = {
        f"embeddings.{kind}_embeddings.weight": noise(rows, WIDTH) * size
        for kind, rows, size in (("word", 4000, 1), ("position", 514, 0.1), ("token_type", 1, 0.1))
    }
    norms = ["embeddings.LayerNorm"]
    ours = {"head.weight": 4 * noise(len(CUES), WIDTH), "head.bias": noise(len(CUES))}
    for layer in range(LAYERS):
        norms += [f"encoder.layer.{layer}.{part}output.LayerNorm" for part in ("attention.", "")]
        for name, source in PROJECTIONS.items():
            base[f"encoder.layer.{layer}.{source}.weight"] = 1.5 * noise(WIDTH, WIDTH)
            base[f"encoder.layer.{layer}.{source}.bias"] = noise(WIDTH)
            ours[f"layers.{layer}.{name}.step"] = np.full(WIDTH, 0.05, np.float32)
            ours[f"layers.{layer}.{name}.zero"] = np.array([128], np.uint8)
    for norm in norms:
        base[f"{norm}.weight"], base[f"{norm}.bias"] = np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
    save_file({f"roberta.{name}": value for name, value in base.items()}, folder / "model.safetensors")
    about = {"base": file_digest(folder / "model.safetensors"), "layers": LAYERS, "cues": CUES}
    save_file(ours, folder / "weights.safetensors", {"implicata": json.dumps(about)})
    return folder / "weights.safetensors"
