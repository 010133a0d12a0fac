"""From the state at the mask to a relation vector: the square roots of the cue probabilities, in bytes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from implicata.retrieval.examples import Floats

VECTOR_LENGTH = 255
"""Vectors are whole numbers, so their products are exact and the nearest examples are the same on any CPU."""


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))


def vectors_of(logits: Floats) -> NDArray[np.uint8]:
    return np.asarray(np.rint(VECTOR_LENGTH * np.sqrt(softmax(logits))), np.uint8)


@dataclass(frozen=True)
class Head:
    weight: Floats
    bias: Floats

    def logits(self, states: Floats) -> Floats:
        # einsum sums each row in the same order whatever the batch, which BLAS does not promise.
        return np.asarray(np.einsum("ij,kj->ik", states, self.weight, dtype=np.float64) + self.bias)
