"""Bootstrap intervals and a paired test. Items that count alike are drawn together, so size costs nothing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from implicata.evaluation.metrics import Gold, accuracy, confusion, macro_f1

RESAMPLES = 10_000
SEED = 0
METRICS = {"accuracy": accuracy, "macro_f1": macro_f1}


def intervals(counts: NDArray[np.intp]) -> dict[str, list[float]]:
    """The 95% percentile interval of each metric, over resamples of the items in a confusion matrix."""
    drawn = _resampled(counts.ravel(), _generator()).reshape(-1, *counts.shape)
    return {name: _middle(metric(drawn)) for name, metric in METRICS.items()}


def paired_test(gold: Gold, ours: NDArray[np.intp], theirs: NDArray[np.intp]) -> dict[str, dict[str, Any]]:
    """For each metric: our lead, its paired bootstrap interval, and a two-sided randomisation p-value."""
    kinds, sizes = np.unique([gold.credited(ours), ours, gold.credited(theirs), theirs], axis=1, return_counts=True)
    # For each run, the confusion matrix of one item of each kind.
    first, second = (confusion(kinds[at, :, None], kinds[at + 1, :, None], len(gold.classes)) for at in (0, 2))
    random = _generator()

    def total(weights: NDArray[Any], matrices: NDArray[np.intp]) -> NDArray[np.intp]:
        return np.tensordot(weights.astype(float), matrices.astype(float), 1).astype(np.intp)

    drawn, swapped = _resampled(sizes, random), random.binomial(sizes, 0.5, (RESAMPLES, len(sizes)))
    observed = total(sizes, first), total(sizes, second)
    resampled = total(drawn, first), total(drawn, second)
    moved = total(swapped, second - first)
    results = {}
    for name, metric in METRICS.items():
        lead = float(metric(observed[0]) - metric(observed[1]))
        by_chance = np.abs(metric(observed[0] + moved) - metric(observed[1] - moved)) >= abs(lead) - 1e-12
        results[name] = {
            "other": float(metric(observed[1])),
            "difference": lead,
            "interval": _middle(metric(resampled[0]) - metric(resampled[1])),
            "p_value": (int(by_chance.sum()) + 1) / (RESAMPLES + 1),
        }
    return results


def _generator() -> np.random.RandomState:
    # NumPy promises that RandomState, unlike Generator, gives the same numbers in every release.
    return np.random.RandomState(SEED)


def _resampled(sizes: NDArray[np.intp], random: np.random.RandomState) -> NDArray[np.intp]:
    drawn = np.zeros((RESAMPLES, len(sizes)), np.intp)
    drawn[:, sizes > 0] = random.multinomial(sizes.sum(), sizes[sizes > 0] / sizes.sum(), RESAMPLES)
    return drawn


def _middle(values: NDArray[np.float64]) -> list[float]:
    return [float(bound) for bound in np.percentile(values, [2.5, 97.5])]
