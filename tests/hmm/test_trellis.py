from itertools import groupby, pairwise, product

import numpy as np
import pytest

from entendre.training.hmm.trellis import Chains

WORDS = [[[1, 2], [3]], [[4]]]  # the first word has two pronunciations; 0 is the pause
LEGAL = {(*a, *first, *b, 4, *c) for first in WORDS[0] for a, b, c in product([(), (0,)], repeat=3)}


@pytest.mark.parametrize("seed", range(20))
def test_viterbi_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    frames = 2 + seed % 5
    scores, stay = rng.normal(0, 2, (frames, 5)).astype(np.float32), rng.uniform(0.5, 0.9, 5)

    def total(labels):
        moves = [stay[a] if a == b else 1 - stay[a] for a, b in pairwise([*labels, None])]
        return scores[np.arange(frames), labels].sum() + np.log(moves).sum()

    legal = (path for path in product(range(5), repeat=frames) if tuple(run for run, _ in groupby(path)) in LEGAL)
    chains = Chains.of(WORDS, [0])
    path = chains.best_path(scores, chains.labels.astype(int), stay[chains.labels])
    assert tuple(chains.labels[path]) == max(legal, key=total)


@pytest.mark.parametrize("frames", [0, 1])
def test_too_few_frames_give_no_path(frames):
    chains = Chains.of(WORDS, [0])
    stay = np.full(len(chains.labels), 0.5)
    assert not len(chains.best_path(np.zeros((frames, 5), np.float32), chains.labels.astype(int), stay))
