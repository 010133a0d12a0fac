"""Writes the trained network as the weights file that the package ships."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

from implicata.inference.model import file_digest
from implicata.inference.prompts import Prompt, batches
from implicata.retrieval.connectives import CUES
from training.network import Adapted, Network

# Query, key and value read the same input, so they share one set of steps.
READERS = {"key": ("query", "key", "value"), "mix": ("mix",), "up": ("up",), "down": ("down",)}
SMOOTHING = 0.65
"""How much of a channel's range moves from the activations into the weights (Xiao et al., SmoothQuant)."""
CLIPPED_ROWS = 0.002


def export(network: Network, base: Path, sample: Sequence[Prompt], path: Path) -> None:
    tensors = {}
    for name, part in network.layers.named_modules(prefix="layers"):
        if isinstance(part, Adapted) and part.rank:
            tensors |= {
                f"{name}.a": part.a.detach().half().numpy(),
                f"{name}.b": part.b.detach().half().numpy(),
                f"{name}.bias": part.bias.detach().numpy(),
                f"{name}.rows": part.rows.short().numpy(),
                f"{name}.columns": part.columns.short().numpy(),
            }
    tensors["head.weight"], tensors["head.bias"] = (part.detach().numpy() for part in network.plain_head())
    tensors |= _activation_steps(network, sample)
    about = {"base": file_digest(base / "model.safetensors"), "layers": len(network.layers), "cues": CUES}
    save_file(tensors, path, {"implicata": json.dumps(about)})
    path.chmod(0o644)


def _activation_steps(network: Network, sample: Sequence[Prompt]) -> dict[str, np.ndarray]:
    """A fixed 8-bit grid for the input of each linear map, from the values it takes on the sample."""
    inputs: dict[tuple[int, str], list[torch.Tensor]] = {}
    hooks = [
        getattr(layer, name).register_forward_pre_hook(
            lambda _, given, key=(number, name): inputs.setdefault(key, []).append(given[0])
        )
        for number, layer in enumerate(network.layers)
        for name in READERS
    ]
    with torch.no_grad():
        for _, tokens, masks in batches(sample, 1000):
            network.states(torch.from_numpy(tokens), torch.from_numpy(masks))
    for hook in hooks:
        hook.remove()

    steps = {}
    for (number, name), parts in inputs.items():
        values = torch.cat(parts).float()
        weights = torch.cat([getattr(network.layers[number], reader).weight for reader in READERS[name]]).float()
        reach = values.abs().amax(0).clamp(min=0.5)
        scale = reach**SMOOTHING / weights.abs().amax(0) ** (1 - SMOOTHING)
        low = (values / scale).amin(1).quantile(CLIPPED_ROWS).clamp(max=0)
        high = (values / scale).amax(1).quantile(1 - CLIPPED_ROWS)
        step = (high - low) / 255
        steps[f"layers.{number}.{name}.step"] = (scale * step).numpy()
        steps[f"layers.{number}.{name}.zero"] = np.array([round(float(-low / step))], np.uint8)
    return steps
