"""Targets for sentence pairs that have no connective: our own reading, blended with the teacher's."""

import torch
from torch import Tensor

TEACHER_WORDS = """But However So Then Also And Instead Specifically Thus Therefore Later Indeed Meanwhile Similarly
First Because Finally Additionally Still Yet Basically Essentially Previously Next Now Consequently Eventually
Moreover Actually Rather Overall Unfortunately Well Here Soon Afterwards Otherwise Conversely Example""".split()
OWN_SHARE, TEACHER_SHARE = 0.5, 0.65
"""They add up to more than 1 because a regression shrinks towards the mean."""


def blended(own_logits: Tensor, teacher_logits: Tensor) -> Tensor:
    """The teacher knows words and we know cues, so a least-squares map carries its view over to ours."""
    own, teacher = own_logits.log_softmax(1).double(), teacher_logits.log_softmax(1).double()
    mean, teacher = own.mean(0), teacher - teacher.mean(0)
    carried = teacher @ torch.linalg.lstsq(teacher, own - mean).solution
    return (mean + OWN_SHARE * (own - mean) + TEACHER_SHARE * carried).softmax(1).float()
