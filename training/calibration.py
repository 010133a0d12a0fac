"""Sets the shipped settings on labelled implicit relations: at most `BUDGET` numbers."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

from implicata import Classifier, Pair, Settings
from implicata.evaluation.dataset import Dataset
from implicata.ranking.fitting import TOP, Labelled, fit_tally
from implicata.ranking.leads import Leads
from implicata.ranking.tally import PARENTS, Tally, family_sum, given_parent
from implicata.retrieval.connectives import CUES
from implicata.revote import Revote
from implicata.senses import LEVEL1, WHOLE_SENSES, cut
from implicata.text.form import ANY_FORM, FORMS, form_of
from implicata.tuning import EVENNESS

BUDGET = 200
SCALARS = 5
"""α, β, γ, N and the vote's exponent."""
START = Settings("neural", alpha=0.8, beta=0.1, gamma=0.1, top_n=120, vote_exponent=0.25)
"""Chosen by cross-validation over documents; `benchmarks/ablation.py` shows the alternatives."""
OWN_PRIORS = {
    "and-sentence": ("",),
    "coordinated": ("",),
    "infinitive": ("", "Contingency"),
    "gerund": ("", "Expansion", "Contingency.Cause", "Temporal.Asynchronous"),
    "fragment": ("", "Expansion"),
}
"""The families of senses, named by their parent, in which a form differs from two sentences."""
RARE = 0.004
"""A prior below this is left out of the file, and so out of the count."""
TOP_LEVEL_WORTH = 4
"""How much more a gain at the first level counts when exponents compete for the budget."""
CONTINGENCY_WEIGHT = 1.25
"""Contingency is a fifth of GDTB's pairs of sentences and a third in many genres. This serves both about equally."""
PRIOR_SPREAD, FORM_SPREAD, POWER_SPREAD = 3.0, 1.5, 0.2
FACTORS = 8
"""More estimate a missing cue no better."""


def numbers_set(settings: Settings) -> int:
    return SCALARS + sum(len(row) for table in (settings.priors, settings.exponents) for row in table.values())


def observed(classifier: Classifier, unlabelled: Sequence[Pair]) -> Settings:
    """`START` with what raw text shows: each cue's geometric mean vote, and the principal components of the leads."""
    # `Revote` wants senses, but none is read here.
    votes = Revote(classifier, unlabelled, [LEVEL1] * len(unlabelled)).labelled(START).votes[:, : len(CUES)]
    means = np.exp(np.ma.log(votes).mean(0).filled(np.log(1e-3)))
    start = replace(START, usual_votes={cue: float(f"{mean:.2g}") for cue, mean in zip(CUES, means, strict=True)})
    found = PCA(FACTORS, svd_solver="full").fit(Leads.of(start)(votes))
    # In units of the noise, which makes a ridge penalty of 1 the right one.
    factors = found.components_ * np.sqrt(found.explained_variance_ / found.noise_variance_ - 1)[:, None]
    return replace(start, factors=[dict(zip(CUES, factor, strict=True)) for factor in factors.round(2).tolist()])


def calibrated(
    start: Settings, labelled: Labelled, evenness: float = EVENNESS["mean"], power_spread: float = POWER_SPREAD
) -> Settings:
    """Fits every exponent, then drops the least useful and fits again, until the budget is kept."""
    labelled = labelled.evened(evenness)
    labelled.targets[:, LEVEL1.index("Contingency")] *= CONTINGENCY_WEIGHT if evenness else 1
    tally = Tally.of(start)
    has_siblings = family_sum(np.ones(len(WHOLE_SENSES))) > 1
    # A sense without gold pairs, or without siblings, has nothing to fit.
    fitted = has_siblings & (labelled.targets.sum(0) >= 5)
    power_spreads = np.full(tally.powers.shape, power_spread) * fitted
    pooled = replace(labelled, forms=np.zeros_like(labelled.forms))
    shared = fit_tally(tally, pooled, np.tile(PRIOR_SPREAD * has_siblings, (len(FORMS), 1)), power_spreads).log_priors[
        0
    ]
    tally = replace(tally, log_priors=np.tile(shared, (len(FORMS), 1)))
    own_priors = np.array([[parent in OWN_PRIORS.get(form, PARENTS) for parent in PARENTS] for form in FORMS])
    leads = tally.leads(labelled.votes)
    while True:
        moved = fit_tally(tally, labelled, FORM_SPREAD * own_priors * has_siblings, power_spreads)
        moved = replace(moved, log_priors=np.where(own_priors, moved.log_priors, moved.log_priors[0]))
        settings = _compact(moved.stored_in(start), own_priors)
        if (excess := numbers_set(settings) - BUDGET) <= 0:
            return settings
        chances = given_parent(moved.logits(labelled.votes, labelled.forms))
        curvature = chances * (1 - chances) * family_sum(labelled.targets)
        worth = moved.powers**2 * ((leads - leads.mean(0)).T ** 2 @ curvature)
        worth[:, TOP] *= TOP_LEVEL_WORTH
        worth[power_spreads == 0] = np.inf
        power_spreads.flat[worth.argsort(axis=None)[: max(min(excess, 6), excess // 4)]] = 0
        # Other forms borrow the priors of sentences, so they follow them from round to round.
        tally = replace(tally, log_priors=np.where(own_priors, tally.log_priors, moved.log_priors[0]))


def _compact(settings: Settings, own_priors: np.ndarray) -> Settings:
    priors = {
        ANY_FORM if form == FORMS[0] else form: {
            sense: share
            for sense, share in settings.priors[form].items()
            if own[WHOLE_SENSES.index(sense)] and share >= RARE
        }
        for form, own in zip(FORMS, own_priors, strict=True)
    }
    return replace(settings, priors=priors)


def form_baseline(pairs: Sequence[Pair], senses: Sequence[Sequence[str]]) -> dict[str, dict[str, str]]:
    """The commonest sense of each form at each level, which `evaluate` shows as a baseline."""
    counts = {(form, level): Counter[str]() for form in FORMS for level in (1, 2)}
    for pair, golds in zip(pairs, senses, strict=True):
        for level in (1, 2):
            counts[form_of(pair), level][cut(golds[0], level)] += 1
    return {form: {str(level): counts[form, level].most_common(1)[0][0] for level in (1, 2)} for form in FORMS}


def write_settings(data: Dataset, unlabelled: Sequence[Pair], weights: Path, index: Path, folder: Path) -> None:
    """The lexical method is tuned as in the article, for accuracy, and on an `index` large enough to answer."""
    pairs, senses = data.pairs, [item.senses for item in data.items]
    neural = Classifier(settings=START, weights=weights)
    start = observed(neural, unlabelled)
    calibrated(start, Revote(neural, pairs, senses).labelled(start)).save(folder / "neural.json")
    lexical = Classifier(settings=Settings("lexical", top_n=21), index=index, metric="accuracy")
    lexical.tune(pairs, senses).settings.save(folder / "lexical.json")
    (folder / "form.json").write_text(json.dumps(form_baseline(pairs, senses), indent=2) + "\n")
