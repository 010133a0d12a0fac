"""What `tune --learn` keeps of labelled pairs: the pairs, as evidence, and a change to the head."""

import base64
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from implicata.errors import InputError
from implicata.inference.ballots import BALLOT_SENSES
from implicata.inference.head import Head
from implicata.retrieval.connectives import CUES
from implicata.retrieval.examples import Examples, Floats
from implicata.retrieval.table import Table
from implicata.types import Example


@dataclass(frozen=True)
class Learned:
    change: Head
    """From the state at the mask to what is added to each ballot's logit."""
    pairs: list[Example]
    """Each with the cue that it votes for in place of a connective."""
    vectors: NDArray[np.uint8]

    def shifts(self, states: Floats) -> Floats:
        return self.change.logits(states)

    def table(self) -> Table:
        shown = [pair._replace(connective="") for pair in self.pairs]
        return Table(replace(Examples.of(self.pairs, self.vectors), texts=lambda rows: [shown[at] for at in rows]))

    def packed(self, encoder: str) -> dict[str, Any]:
        """As it stands in a settings file."""
        change = np.column_stack([self.change.weight, self.change.bias]).astype("<f4")
        return {
            "encoder": encoder,
            "pairs": [{"arg1": pair.arg1, "cue": pair.connective, "arg2": pair.arg2} for pair in self.pairs],
            "vectors": base64.b64encode(self.vectors.tobytes()).decode(),
            "head": base64.b64encode(change.tobytes()).decode(),
        }

    @classmethod
    def unpacked(cls, stored: dict[str, Any], encoder: str) -> Self:
        try:
            made_with = stored["encoder"]
            pairs = [
                Example(str(pair["arg1"]), CUES[CUES.index(pair["cue"])], str(pair["arg2"]), f"labelled pair {number}")
                for number, pair in enumerate(stored["pairs"], 1)
            ]
            vectors = np.frombuffer(base64.b64decode(stored["vectors"]), np.uint8).reshape(len(pairs), len(CUES))
            change = np.frombuffer(base64.b64decode(stored["head"]), "<f4").reshape(len(BALLOT_SENSES), -1)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("The learned part of the settings is damaged. Run `tune --learn` again.") from error
        if made_with != encoder:
            raise InputError("These settings were learned with other weights. Run `tune --learn` again.")
        return cls(Head(change[:, :-1], change[:, -1]), pairs, vectors)
