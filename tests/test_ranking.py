"""Our own arithmetic against plain Python."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from implicata import Settings
from implicata.inference.ballots import BALLOT_SENSES
from implicata.inference.scores import Scored
from implicata.ranking.grid import Grid
from implicata.ranking.leads import Leads
from implicata.ranking.vote import ranked, vote
from implicata.retrieval.connectives import CUES


@st.composite
def scored(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows_each = random.integers(1, draw(st.sampled_from([2, 4])), draw(st.integers(1, 60)))
    scores = random.integers(0, 5, (3, rows_each.sum())) / 4
    ballots, cap = random.integers(0, 8, len(rows_each)), draw(st.sampled_from([None, 1, 3]))
    fit = draw(st.sampled_from([None, random.random(len(BALLOT_SENSES)) + 0.01]))
    return Scored(None, ballots, scores, rows_each.cumsum() - rows_each, fit, cap)


@given(scored(), st.sampled_from([(1, 0, 0), (0.5, 0.25, 0.25), (0, 0.5, 0.5)]), st.integers(1, 40))
def test_ranking_keeps_the_best_row_of_each_candidate_and_the_cap(scored, mix, top_n):
    quality = [rows.max() for rows in np.split(np.dot(mix, scored.scores), scored.first_rows[1:])]
    seen, expected = Counter(), []
    for candidate in sorted(range(len(quality)), key=lambda at: -quality[at]):
        seen[scored.ballots[candidate]] += 1
        if seen[scored.ballots[candidate]] <= (scored.most_per_ballot or np.inf):
            expected.append(candidate)
    assert ranked(scored, np.array(mix, float), top_n).tolist() == expected[:top_n]


@given(scored(), st.integers(0, 65))
def test_the_grid_gives_the_votes_of_classifying(scored, at):
    grid = Grid.around(Settings("lexical", top_n=21))
    votes = grid.votes([grid.ranking(scored)], grid.mixes[at])[:, 0]
    for size, found in zip(grid.sizes, votes, strict=True):
        assert found == pytest.approx(vote(scored, np.array(grid.mixes[at]), size).votes)


def test_the_voters_of_a_cue_share_its_fit():
    fit = np.full(len(BALLOT_SENSES), 0.5)
    fit[1] = 0.25
    scores = np.tile([0.9, 0.8, 0.7, 0.6], (3, 1))
    votes = vote(Scored(None, np.array([0, 1, 0, 0]), scores, np.arange(4), fit, 3), np.array([1, 0, 0]), 10).votes
    expected = np.array([0.5 * (1 / np.log([2, 4, 5])).mean(), 0.25 / np.log(3)])
    assert votes[:2] == pytest.approx(expected / expected.sum())


@given(st.integers(0, 10**6), st.sampled_from([0, 0.2, 0.9, 1]))
def test_slopes_of_the_leads_are_their_finite_differences(seed, missing):
    random, leads = np.random.default_rng(seed), Leads.of(Settings.shipped())
    votes = (random.random((3, len(CUES))) + 0.01) * (random.random((3, len(CUES))) >= missing)
    lead_slopes, step = random.normal(size=(2, *votes.shape))
    change = ((leads(votes * np.exp(step)) - leads(votes)) * lead_slopes).sum(1)
    assert (leads.slopes(votes, lead_slopes) * step).sum(1) == pytest.approx(change, abs=1e-6)


def test_a_cue_without_voters_rises_with_those_that_share_its_factor():
    factor = dict.fromkeys(["then", "later", "before"], 10)
    votes = np.array([0 if cue == "later" else np.e if cue in factor else 1 for cue in CUES])
    leads = dict(zip(CUES, Leads.of(Settings(factors=[factor]))(votes), strict=True))
    assert leads["later"] == pytest.approx(leads["then"], abs=0.01)
    assert leads["later"] - leads["but"] == pytest.approx(1, abs=0.01)
