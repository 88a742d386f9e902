"""The CRF's three recursions, against listing every sequence of tags."""

from itertools import product

import numpy as np
import pytest
import torch

from entendre.domain.tagger import best_tags, tag_probabilities
from entendre.tagging.network import crf_loss


@pytest.mark.parametrize("length", [1, 2, 5])
def test_the_recursions_agree_with_enumeration(length):
    rng = np.random.default_rng(length)
    emissions, transitions = 2 * rng.normal(size=(length, 3)), rng.normal(size=(3, 3))
    sequences = np.array(list(product(range(3), repeat=length)))
    odds = np.exp(
        [emissions[range(length), tags].sum() + transitions[[0, *tags[:-1]], tags].sum() for tags in sequences]
    )
    shares = odds / odds.sum()

    assert best_tags(emissions, transitions) == sequences[shares.argmax()].tolist()
    marginals = [[shares[sequences[:, word] == tag].sum() for tag in range(3)] for word in range(length)]
    assert tag_probabilities(emissions, transitions) == pytest.approx(np.array(marginals))
    batch = torch.tensor(emissions).expand(len(sequences), -1, -1)
    losses = crf_loss(batch, torch.tensor(transitions), torch.tensor(sequences))
    assert losses.numpy() == pytest.approx(-np.log(shares))
