"""How far the probabilities can be trusted. Both functions take the answered pairs only."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

BINS = 10


def calibration(chances: NDArray[np.float64], right: NDArray[np.bool_]) -> dict[str, Any]:
    """The expected calibration error, over bins of equal width that include their upper edge."""
    numbers = (np.arange(1, BINS) / BINS).searchsorted(chances)
    bins = [
        {
            "from": number / BINS,
            "to": (number + 1) / BINS,
            "n": int((numbers == number).sum()),
            "probability": float(chances[numbers == number].mean()),
            "accuracy": float(right[numbers == number].mean()),
        }
        for number in np.unique(numbers).tolist()
    ]
    error = sum(each["n"] * abs(each["accuracy"] - each["probability"]) for each in bins) / len(chances)
    return {"ece": error, "bins": bins}


def by_threshold(chances: NDArray[np.float64], right: NDArray[np.bool_], pairs: int) -> list[dict[str, Any]]:
    """What each --min-probability would leave: the share of all `pairs` answered, and their accuracy."""
    kept = {tenths / 10: right[chances >= tenths / 10] for tenths in (0, *range(3, 10))}
    return [
        {"min_probability": least, "n": len(some), "coverage": len(some) / pairs, "accuracy": float(some.mean())}
        for least, some in kept.items()
        if len(some)
    ]
