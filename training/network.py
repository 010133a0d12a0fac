"""The encoder in torch: the first layers of RoBERTa, frozen, with low-rank adapters and a head at the mask."""

from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from implicata.inference.graph import HEAD_WIDTH, PROJECTIONS

FIRST_POSITION = 2


class Adapted(nn.Module):
    """A frozen linear map plus a trained low-rank change."""

    def __init__(self, weight: Tensor, bias: Tensor, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = weight.bfloat16(), bias.bfloat16()
        self.rank = rank
        if rank:
            self.a = nn.Parameter(torch.randn(rank, weight.shape[1]) / weight.shape[1] ** 0.5)
            self.b = nn.Parameter(torch.zeros(weight.shape[0], rank))

    def forward(self, states: Tensor) -> Tensor:
        plain = functional.linear(states, self.weight, self.bias)
        if not self.rank:
            return plain
        return plain.addmm_(states @ self.a.bfloat16().T, self.b.bfloat16().T)


class Layer(nn.Module):
    def __init__(self, weights: Callable[[str], tuple[Tensor, Tensor]], rank: int) -> None:
        super().__init__()
        for name, source in PROJECTIONS.items():
            setattr(self, name, Adapted(*weights(source), rank))
        self.norms = [
            [part.bfloat16() for part in weights(source)]
            for source in ("attention.output.LayerNorm", "output.LayerNorm")
        ]

    def forward(self, states: Tensor, wanted: Tensor | None) -> Tensor:
        """New states for every token, or for the `wanted` positions of each row alone."""
        batch, _, width = states.shape
        asking = states if wanted is None else states.take_along_dim(wanted[:, :, None], 1)

        def heads(projection: nn.Module, rows: Tensor) -> Tensor:
            return (
                projection(rows.flatten(0, 1))
                .view(batch, -1, width // HEAD_WIDTH, HEAD_WIDTH)
                .transpose(1, 2)
            )

        scores = heads(self.query, asking) @ heads(self.key, states).transpose(2, 3)
        attended = (scores * HEAD_WIDTH**-0.5).softmax(-1) @ heads(self.value, states)
        mixed = asking.flatten(0, 1) + self.mix(attended.transpose(1, 2).reshape(-1, width))
        mixed = functional.layer_norm(mixed, (width,), *self.norms[0])
        mixed = mixed + self.down(functional.gelu(self.up(mixed)))
        return functional.layer_norm(mixed, (width,), *self.norms[1]).view(batch, -1, width)


class Network(nn.Module):
    """Takes rows of equal length, so that nothing is padded or masked."""

    def __init__(self, folder: Path, ranks: list[int], outputs: int) -> None:
        super().__init__()
        stored = load_file(folder / "model.safetensors")

        def weights(name: str) -> tuple[Tensor, Tensor]:
            return stored[f"roberta.{name}.weight"], stored[f"roberta.{name}.bias"]

        self.words, positions, types = (
            stored[f"roberta.embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        self.positions = positions[FIRST_POSITION:] + types[0]
        self.norm = weights("embeddings.LayerNorm")
        self.layers = nn.ModuleList(
            Layer(lambda name, number=number: weights(f"encoder.layer.{number}.{name}"), rank)
            for number, rank in enumerate(ranks)
        )
        width = self.words.shape[1]
        self.head = nn.Linear(width, outputs)
        nn.init.zeros_(self.head.weight)
        # A few of RoBERTa's channels dwarf the rest, so the head sees standardised states.
        self.register_buffer("centre", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def states(self, tokens: Tensor, masks: Tensor) -> Tensor:
        """The state at each row's mask."""
        embedded = self.words[tokens] + self.positions[: tokens.shape[1]]
        states = functional.layer_norm(embedded, embedded.shape[-1:], *self.norm).bfloat16()
        for layer in self.layers[:-1]:
            states = layer(states, None)
        return self.layers[-1](states, masks[:, None])[:, 0].float()

    def forward(self, tokens: Tensor, masks: Tensor) -> Tensor:
        return self.head((self.states(tokens, masks) - self.centre) / self.spread)

    def plain_head(self) -> tuple[Tensor, Tensor]:
        """The head's weight and bias for states as they are."""
        weight = self.head.weight / self.spread
        return weight, self.head.bias - weight @ self.centre
