"""`tune --learn`: labelled pairs join the evidence, and the head is adapted to the vote that then results."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from implicata.inference.ballots import BALLOT_SENSES
from implicata.inference.head import Head
from implicata.inference.learned import Learned
from implicata.inference.neural import fits
from implicata.methods import Neural
from implicata.parallel import chunks
from implicata.ranking.fitting import fit_head, path_of, with_priors
from implicata.ranking.leads import Leads
from implicata.ranking.tally import Tally
from implicata.ranking.vote import vote
from implicata.retrieval.connectives import CUES
from implicata.retrieval.examples import Floats, Ints
from implicata.revote import PAIRS_AT_ONCE, Lesson, Revote, Score
from implicata.settings import Settings
from implicata.types import Example


def learn(method: Neural, revote: Revote, settings: Settings, evenness: float) -> tuple[Settings, Score]:
    """Keeps α, β, γ and N: a few hundred labels cannot tell the grid's points apart, and the head gains more."""
    lessons = [each.lesson for each in revote.kept if each.lesson]
    states = np.array([each.state for each in lessons])
    vectors = method.encoder.reading(states).vectors
    cues = _likeliest_cues([revote.senses[row][0] for row in revote.answered.tolist()], fits(vectors))
    pairs = [
        Example(each.pair.arg1, CUES[cue], each.pair.arg2, "") for each, cue in zip(revote.kept, cues, strict=True)
    ]
    unchanged = Head(np.zeros((len(BALLOT_SENSES), states.shape[1])), np.zeros(len(BALLOT_SENSES)))
    learned = Learned(unchanged, pairs, vectors)

    before = revote.labelled(settings)
    labelled = replace(before, votes=_votes(method.taught(learned), lessons, settings))
    settings = with_priors(_recentred(settings, before.votes, labelled.votes), labelled, evenness)
    change = fit_head(Tally.of(settings), labelled.evened(evenness), states)
    votes = labelled.votes * np.exp(change.logits(states))
    packed = replace(learned, change=change).packed(method.encoder.fingerprint)
    return replace(settings, learned=packed), revote.score(settings, votes / votes.sum(1, keepdims=True))


def _likeliest_cues(senses: Sequence[str], fit: Floats) -> Ints:
    """For each pair, the cue that fits best among those that agree with most levels of its gold sense."""
    paths = [set(path_of(sense)) for sense in BALLOT_SENSES[: len(CUES)]]
    agreement = {sense: [len(path.intersection(path_of(sense))) for path in paths] for sense in set(senses)}
    return np.asarray((2 * np.array([agreement[sense] for sense in senses]) + fit[:, : len(CUES)]).argmax(1))


def _votes(method: Neural, lessons: Sequence[Lesson], settings: Settings) -> Floats:
    """Nothing is encoded or sent again. A pair is never its own evidence, so it is voted on as a new one would be."""
    votes, mix = [], np.array(settings.mix)
    for batch in chunks(lessons, PAIRS_AT_ONCE):
        reading = method.encoder.reading(np.array([each.state for each in batch]))
        for found in method.compared([each.queries for each in batch], reading, [each.remote for each in batch]):
            assert found.scored
            votes.append(vote(found.scored, mix, settings.top_n).votes)
    return np.array(votes)


def _recentred(settings: Settings, before: Floats, after: Floats) -> Settings:
    """The new voters lift some cues for every pair alike. That is no signal, so it joins their usual vote."""
    leads = Leads.of(settings)
    usual = np.exp(leads.log_usual + (leads(after) - leads(before)).mean(0))
    return replace(settings, usual_votes={cue: float(f"{each:.3g}") for cue, each in zip(CUES, usual, strict=True)})
