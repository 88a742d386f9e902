"""The decision tree that ties the states of triphones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# Every inventory starts with these phones. A pause has one state, whose id is that of its phone. The unknown phone
# stands in for any unseen in training.
RESERVED_PHONES = ("<silence>", "<breath>", "<filler>", "<unknown>")
SILENCE, BREATH, FILLER, UNKNOWN = range(len(RESERVED_PHONES))
PAUSES = (SILENCE, BREATH, FILLER)
STEPS = 3  # the states of a phone, left to right

# The context at either end of a word. Questions about it tell initial, medial, final and lone phones apart.
BOUNDARY = SILENCE
LEFT, CENTRE, RIGHT = range(3)

Triphone = tuple[int, int, int]


def triphones(phones: Sequence[int]) -> list[Triphone]:
    """The phones of one word, each between its neighbours."""
    return list(zip([BOUNDARY, *phones[:-1]], phones, [*phones[1:], BOUNDARY], strict=True))


@dataclass(frozen=True)
class Tree:
    """A link is a question's index, or `~state` at a leaf. Any triphone has states, seen in training or not."""

    roots: np.ndarray  # (phones, STEPS) links
    sides: np.ndarray  # (questions,) LEFT or RIGHT
    members: np.ndarray  # (questions, phones) whether the answer is yes for a neighbour
    branches: np.ndarray  # (questions, 2) links for no and yes
    phones: np.ndarray  # (states,) the phone that each state belongs to
    steps: np.ndarray  # (states,) and its index in the phone

    def __len__(self) -> int:
        return len(self.phones)

    def state(self, triphone: Triphone, step: int) -> int:
        link = self.roots[triphone[CENTRE], step]
        while link >= 0:
            link = self.branches[link, int(self.members[link, triphone[self.sides[link]]])]
        return int(~link)
