"""Writes up a vote, or a stated connective, as a prediction."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from implicata.inference.ballots import BALLOT_SENSES, TOP_LEVEL
from implicata.inference.scores import Scored
from implicata.ranking.suggestion import suggest
from implicata.ranking.tally import PARENTS, Tally
from implicata.ranking.vote import Voters, row_quality, vote
from implicata.retrieval.connectives import CUES
from implicata.retrieval.examples import Floats, Ints
from implicata.senses import AS_PDTB2, LEVEL1, LEVEL2, LEVEL2_PDTB2, WHOLE_SENSES, Inventory, Level, cut
from implicata.settings import Settings
from implicata.text.form import FORMS
from implicata.types import Evidence, Prediction

_LEAVES = [sense for sense in WHOLE_SENSES if sense not in PARENTS]
_ON_PATH = np.array([[f"{leaf}.".startswith(f"{sense}.") for sense in WHOLE_SENSES] for leaf in _LEAVES])
_AGREEMENT = {
    leaf: np.array([sum(cut(sense, level) == cut(leaf, level) for level in (1, 2, 3)) for sense in BALLOT_SENSES])
    for leaf in _LEAVES
}


class Judge:
    def __init__(
        self,
        settings: Settings,
        level: Level,
        inventory: Inventory,
        listed: int | None = None,
        min_probability: float = 0,
    ) -> None:
        self._mix = np.array(settings.mix, float)
        self._top_n = settings.top_n
        self._tally = Tally.of(settings)
        self._level, self._listed, self._min_probability = level, listed, min_probability
        self._second_level = LEVEL2_PDTB2 if inventory == "pdtb2" else LEVEL2
        renamed = AS_PDTB2 if inventory == "pdtb2" else {}
        self._above = {
            sense: (cut(sense, 1), renamed.get(cut(sense, 2), cut(sense, 2))) for sense in (*_LEAVES, *BALLOT_SENSES)
        }

    def unanswered(self, note: str, failed: bool = False) -> Prediction:
        return Prediction(note=note, failed=failed, level=self._level)

    def voted(self, scored: Scored, form: str) -> Prediction:
        voters = vote(scored, self._mix, self._top_n)
        prediction, best = self._counted(self._tally.probabilities(voters.votes, FORMS.index(form)))
        connective = suggest(best, form, voters.votes)
        evidence = self._evidence(scored, voters, best) if self._listed != 0 else ()
        return self._abstaining(
            replace(prediction, connective=connective, evidence=evidence, form=form, note=_thin(scored))
        )

    def labels(self, votes: Floats, forms: Ints) -> list[str | None]:
        """The answers alone, for votes that are already summed."""
        return [self._counted(chances)[0].label for chances in self._tally.probabilities(votes, forms)]

    def stated(self, connective: str, odds: Floats) -> Prediction:
        """For a pair whose connective is in the text. `odds` covers the ballots."""
        senses: dict[str, float] = defaultdict(float)
        for ballot in np.flatnonzero(odds):
            senses[BALLOT_SENSES[ballot]] += float(odds[ballot])
        return self._abstaining(replace(self._written_up(senses)[0], connective=connective, explicit=True))

    def _counted(self, given_parent: Floats) -> tuple[Prediction, str]:
        chances = np.where(_ON_PATH, given_parent, 1).prod(1)
        return self._written_up(dict(zip(_LEAVES, chances.tolist(), strict=True)))

    def _written_up(self, senses: dict[str, float]) -> tuple[Prediction, str]:
        """The best sense of each level is sought under the best of the level above, so the levels agree."""
        top = dict.fromkeys(LEVEL1, 0.0)
        second = defaultdict(float, dict.fromkeys(self._second_level, 0.0))
        for name, chance in senses.items():
            top[self._above[name][0]] += chance
            second[self._above[name][1]] += chance
        sense = max(top, key=top.__getitem__)
        sense2 = max((name for name in second if name.startswith(sense)), key=second.__getitem__)
        best = max((name for name in senses if self._above[name][1] == sense2), key=senses.__getitem__)
        sense3 = best if best.startswith(f"{sense2}.") else None
        return Prediction(sense, sense2, sense3, None, top, dict(second), level=self._level), best

    def _abstaining(self, prediction: Prediction) -> Prediction:
        if (prediction.probability or 0) >= self._min_probability:
            return prediction
        note = f"abstained: {prediction.label} has probability {prediction.probability:.2f}"
        return replace(prediction, sense=None, sense2=None, sense3=None, connective=None, note=note)

    def _evidence(self, scored: Scored, voters: Voters, best: str) -> tuple[Evidence, ...]:
        """Every voter in rank order; or, if only some are listed, the weightiest that agree most with the answer."""
        ballots = scored.ballots[voters.candidates]
        ranks = np.arange(len(ballots))
        if self._listed is not None:
            ranks = np.lexsort((-voters.weights, -_AGREEMENT[best][ballots]))[: self._listed]
        candidates = voters.candidates[ranks].tolist()
        quality = row_quality(scored, self._mix)
        bounds = np.append(scored.first_rows, len(quality))
        listed = []
        for rank, candidate, text in zip(ranks.tolist(), candidates, scored.examples.texts(candidates), strict=True):
            row = bounds[candidate] + quality[bounds[candidate] : bounds[candidate + 1]].argmax()
            similarity, relevance, confidence = scored.scores[:, row].tolist()
            stated = BALLOT_SENSES[ballots[rank]]
            voter = Evidence(
                arg1=text.arg1,
                connective=text.connective or None,
                arg2=text.arg2,
                sense=cut(stated, 1),
                stated=stated,
                cue=CUES[ballots[rank]] if ballots[rank] < len(CUES) else None,
                source=text.source,
                rank=rank + 1,
                weight=float(voters.weights[rank]),
                similarity=similarity,
                relevance=relevance,
                confidence=confidence,
            )
            listed.append(voter)
        return tuple(listed)


def _thin(scored: Scored) -> str | None:
    """The neural method expects examples of every sense, and cannot give one that has none."""
    counts = np.bincount(TOP_LEVEL[scored.ballots], minlength=len(LEVEL1))
    if scored.fit is None or counts.all():
        return None
    return f"thin evidence: no example of {', '.join(LEVEL1[at] for at in np.flatnonzero(counts == 0))} was found"
