"""Targets for sentence pairs that have no connective: our own reading, blended with the teacher's."""

import torch
from torch import Tensor

OWN_SHARE, TEACHER_SHARE = 0.3, 0.85
"""They add up to more than 1 because a regression shrinks towards the mean."""
RIDGE = 0.3
"""As a share of the mean variance of the teacher's states."""


def blended(own_logits: Tensor, teacher_states: Tensor) -> Tensor:
    """The teacher knows no cues, so its states get a head: a ridge regression on to our own logits."""
    own = (own_logits - own_logits.mean(1, keepdim=True)).double()
    mean, states = own.mean(0), (teacher_states - teacher_states.mean(0)).double()
    moments = states.T @ states
    moments += RIDGE * moments.diagonal().mean() * torch.eye(len(moments))
    taught = states @ torch.linalg.solve(moments, states.T @ (own - mean))
    return (mean + OWN_SHARE * (own - mean) + TEACHER_SHARE * taught).softmax(1).float()
