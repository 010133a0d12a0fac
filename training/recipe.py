"""The stages that make the encoder's weights. Each keeps its result in the work folder, so a run can resume."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from torch import Tensor

from implicata.files import whole
from implicata.inference.model import BASE_FILES, download
from implicata.inference.prompts import Prompt, Prompter
from implicata.retrieval.connectives import CONNECTIVES, CUES
from implicata.types import Example
from training import distillation, pruning, teacher
from training.export import export
from training.fitting import fit
from training.material import Material
from training.network import Network

LAYERS, RANK, FROZEN_AT_FIRST = 8, 32, 3
BLOCKS = (420, 360, 320)
"""What is left after each round of pruning, of 504."""
SIZES = {
    "first": 40_000,
    "repair": 100_000,
    "short": 36_000,
    "long": 10_000,
    "new": 34_000,
    "clauses": 5_000,
    "survey": 700,
}


class Recipe:
    def __init__(self, material: Material, work: Path, scale: float) -> None:
        self.material, self.work = material, work
        self.size = {name: max(60, round(size * scale)) for name, size in SIZES.items()}
        self.base = download(show_progress=True)
        self.prompter = Prompter(self.base / "tokenizer.json")

    def write_weights(self, target: Path) -> None:
        torch.manual_seed(0)
        network = self._kept("final", self._final)
        with whole(target) as scratch:
            export(network, self.base, self._prompts(self.material.unmarked_sample(300, 600)), scratch)

    def _first(self) -> Network:
        """Learns to name removed connectives. It is kept brief, since more of it carries over worse."""
        examples = self.material.explicit_sample(self.size["first"], 0)
        network = Network(self.base, [RANK] * LAYERS, len(CUES))
        states = network.read(self._prompts(examples[:: len(examples) // 60]))
        network.centre[:], network.spread[:] = states.mean(0), states.std(0)
        network.layers[:FROZEN_AT_FIRST].requires_grad_(False)
        fit(network, self._prompts(examples), _cues(examples), 6e-4, self.work / "first.steps")
        return network.requires_grad_(True)

    def _pruned(self) -> Network:
        network, size = self._kept("first", self._first), self.size["survey"]
        prompts = self._prompts(self.material.unmarked_sample(size * len(BLOCKS), 300))
        for turn, blocks in enumerate(BLOCKS):
            pruning.prune(network, pruning.survey(network, prompts[turn :: len(BLOCKS)]), blocks)
        return network

    def _repaired(self) -> Network:
        network, examples = self._kept("pruned", self._pruned), self.material.explicit_sample(self.size["repair"], 1)
        fit(network, self._prompts(examples), _cues(examples), 6e-4, self.work / "repair.steps")
        return network

    @cached_property
    def _lesson(self) -> tuple[list[Prompt], Tensor]:
        """Sentences with no connective, short ones first, and what the first network and the teacher make of them."""
        short, long = self.size["short"], self.size["long"]
        pairs = [*self.material.unmarked_sample(short, 220), *self.material.unmarked_sample(long, 380, shortest=221)]
        prompts = self._prompts(pairs)
        large = Path(snapshot_download(teacher.REPOSITORY, revision=teacher.REVISION, allow_patterns=list(BASE_FILES)))
        states = teacher.teacher_states(large, prompts, self.work / "teacher", torch.get_num_threads())
        return prompts, distillation.blended(_logits(self._kept("first", self._first), prompts), states)

    def _taught(self, name: str, make: Callable[[], Network]) -> Network:
        def teach() -> Network:
            network, (prompts, targets), short = self._kept(name, make), self._lesson, self.size["short"]
            fit(network, prompts[:short], targets[:short], 6e-4, self.work / f"{name}-taught.steps")
            return network

        return self._kept(f"{name}-taught", teach)

    def _final(self) -> Network:
        """The whole network takes in the lesson better, and then labels new pairs far faster than the teacher."""
        (prompts, targets), short, count = self._lesson, self.size["short"], self.size["new"]
        new = self._prompts(self.material.unmarked_sample(3 * count, 320)[-count:])
        # Clauses inside a sentence are rehearsed with the first network's reading, so that they are not forgotten.
        inside = [each for each in self.material.explicit_sample(self.size["repair"], 2) if not each.between_sentences]
        clauses = self._prompts(inside[:: max(1, len(inside) // self.size["clauses"])])
        passed_on = _logits(self._taught("first", self._first), new).softmax(1)
        rehearsed = _logits(self._kept("first", self._first), clauses).softmax(1)
        network, targets = self._taught("repaired", self._repaired), torch.cat([passed_on, targets[short:], rehearsed])
        fit(network, new + prompts[short:] + clauses, targets, 6e-4, self.work / "final.steps")
        return network

    def _kept(self, name: str, make: Callable[[], Network]) -> Network:
        """A fresh copy of a stage's network. The files are this run's own, so unpickling them is safe."""
        path = self.work / f"{name}.network"
        if not path.exists():
            network = make()
            with whole(path) as scratch:
                torch.save(network, scratch)
        return torch.load(path, weights_only=False)

    def _prompts(self, examples: Sequence[Example]) -> list[Prompt]:
        return [self.prompter.prompt(example.arg1, example.arg2) for example in examples]


def _cues(examples: Sequence[Example]) -> Tensor:
    return torch.eye(len(CUES))[[CUES.index(CONNECTIVES[example.connective].cue) for example in examples]]


@torch.no_grad()
def _logits(network: Network, prompts: Sequence[Prompt]) -> Tensor:
    return network.logits(network.read(prompts))
