"""Writes up a vote, or a stated connective, as a prediction."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from implicata.inference.scores import Scored
from implicata.ranking.suggestion import suggest
from implicata.ranking.tally import Tally
from implicata.ranking.vote import Voters, row_quality, vote
from implicata.retrieval.connectives import CONNECTIVES, STATED
from implicata.retrieval.examples import Floats
from implicata.senses import (
    AS_PDTB2,
    DIRECTIONS,
    LEVEL1,
    LEVEL2,
    LEVEL2_PDTB2,
    WHOLE_SENSES,
    Inventory,
    Level,
    cut,
)
from implicata.settings import Settings
from implicata.text.form import FORMS
from implicata.types import Evidence, Prediction

_CONNECTIVE_TEXTS = list(CONNECTIVES)


class Judge:
    def __init__(
        self,
        settings: Settings,
        level: Level,
        inventory: Inventory,
        listed: int | None,
        min_probability: float,
    ) -> None:
        self._mix = np.array([settings.alpha, settings.beta, settings.gamma], float)
        self._top_n = settings.top_n
        self._tally = Tally(settings)
        self._level, self._listed, self._min_probability = level, listed, min_probability
        self._renamed = AS_PDTB2 if inventory == "pdtb2" else {}
        self._second_level = LEVEL2_PDTB2 if inventory == "pdtb2" else LEVEL2

    def unanswered(self, note: str, failed: bool = False) -> Prediction:
        return Prediction(note=note, failed=failed, level=self._level)

    def voted(self, scored: Scored, form: str) -> Prediction:
        voters = vote(scored, self._mix, self._top_n)
        given = self._tally.probabilities(voters.votes, FORMS.index(form)).tolist()
        chance = dict(zip(WHOLE_SENSES, given, strict=True))
        whole_senses = {}
        for sense in LEVEL2:
            both = chance[cut(sense, 1)] * chance[sense]
            ways = [f"{sense}.{way}" for way in DIRECTIONS.get(sense, ())]
            whole_senses |= {way: both * chance[way] for way in ways} or {sense: both}
        prediction, best = self._written_up(whole_senses)
        connectives = scored.examples.connectives[voters.candidates].tolist()
        voted = zip(
            [_CONNECTIVE_TEXTS[number] for number in connectives], voters.weights.tolist(), strict=True
        )
        evidence = self._evidence(scored, voters, best)
        return self._abstaining(
            replace(prediction, connective=suggest(best, form, voted), evidence=evidence, form=form)
        )

    def stated(self, connective: str, odds: Floats) -> Prediction:
        """For a pair whose connective is in the text. `odds` covers `STATED`."""
        whole_senses = {sense: chance for sense, chance in zip(STATED, odds.tolist(), strict=True) if chance}
        return self._abstaining(
            replace(self._written_up(whole_senses)[0], connective=connective, explicit=True)
        )

    def _written_up(self, whole_senses: dict[str, float]) -> tuple[Prediction, str]:
        """The best sense of each level is sought under the best of the level above, so the levels agree."""
        top = dict.fromkeys(LEVEL1, 0.0)
        second = defaultdict(float, dict.fromkeys(self._second_level, 0.0))
        second_of = {sense: self._renamed.get(cut(sense, 2), cut(sense, 2)) for sense in whole_senses}
        for sense, chance in whole_senses.items():
            top[cut(sense, 1)] += chance
            second[second_of[sense]] += chance
        sense = max(top, key=top.__getitem__)
        sense2 = max((name for name in second if name.startswith(sense)), key=second.__getitem__)
        best = max((name for name in whole_senses if second_of[name] == sense2), key=whole_senses.__getitem__)
        sense3 = best if best.startswith(f"{sense2}.") else None
        return Prediction(sense, sense2, sense3, None, top, dict(second), level=self._level), best

    def _abstaining(self, prediction: Prediction) -> Prediction:
        if (prediction.probability or 0) >= self._min_probability:
            return prediction
        note = f"abstained: {prediction.label} has probability {prediction.probability:.2f}"
        return replace(prediction, sense=None, sense2=None, sense3=None, connective=None, note=note)

    def _evidence(self, scored: Scored, voters: Voters, best: str) -> tuple[Evidence, ...]:
        """Every voter in rank order; or, if only some are listed, first those that agree most with the answer."""
        ranks = np.arange(len(voters.candidates))
        if self._listed is not None:
            agreement = np.array([sum(cut(sense, n) == cut(best, n) for n in (1, 2, 3)) for sense in STATED])
            ranks = (-agreement[scored.stated[voters.candidates]]).argsort(kind="stable")[: self._listed]
        candidates = voters.candidates[ranks].tolist()
        quality = row_quality(scored, self._mix)
        bounds = np.append(scored.first_rows, len(quality))
        listed = []
        for rank, candidate, text in zip(
            ranks.tolist(), candidates, scored.examples.texts(candidates), strict=True
        ):
            row = bounds[candidate] + quality[bounds[candidate] : bounds[candidate + 1]].argmax()
            stated = STATED[scored.stated[candidate]]
            weight = float(voters.weights[rank])
            listed.append(
                Evidence(
                    *(text.arg1, text.connective or None, text.arg2, cut(stated, 1), stated, text.source),
                    *(rank + 1, weight, *scored.scores[:, row].tolist()),
                )
            )
        return tuple(listed)
