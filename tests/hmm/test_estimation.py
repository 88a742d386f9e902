"""Mixtures, transforms, trees and the MLP, against answers that were planted or worked out another way."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from entendre.acoustic.hmm.fmllr import MIN_SPEECH_FRAMES, Adapter, apply_transform, inverse_transform
from entendre.acoustic.hmm.mixtures import Mixtures, powers
from entendre.acoustic.hmm.mlp import CONTEXT, Mlp
from entendre.acoustic.hmm.tree import BOUNDARY, SILENCE, STEPS
from entendre.training.hmm.em import affordable_sizes, em_step, flat_mixtures, split
from entendre.training.hmm.hybrid import gradients
from entendre.training.hmm.tying import grow_tree

FLOOR = np.full(4, 1e-3)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def planted(rng):
    """Eight states of two components in four dimensions."""
    means, variances = rng.normal(0, 4, (16, 4)), rng.uniform(0.3, 1, (16, 4))
    return Mixtures(np.arange(0, 17, 2), np.tile([0.3, 0.7], 8), means, variances)


def draw(mixtures, frames, rng):
    components = rng.choice(16, frames, p=mixtures.weights / 8)
    features = rng.normal(mixtures.means[components], np.sqrt(mixtures.variances[components]))
    return features.astype(np.float32), components // 2


def test_scores_are_the_textbook_density(planted, rng):
    features, _ = draw(planted, 300, rng)
    densities = norm.logpdf(features[:, None], planted.means, np.sqrt(planted.variances)).sum(axis=2)
    expected = logsumexp((densities + np.log(planted.weights)).reshape(300, 8, 2), axis=2)
    np.testing.assert_allclose(planted.compute_log_probs(features), expected, atol=1e-3)
    np.testing.assert_allclose(planted.compute_log_probs(features, np.array([6, 1])), expected[:, [6, 1]], atol=1e-3)


def test_em_never_lowers_the_likelihood_and_recovers_planted_mixtures(planted, rng):
    features, states = draw(planted, 24_000, rng)
    mixtures = split(em_step(flat_mixtures(features, 8), features, states, FLOOR), np.full(8, 2), rng)
    likelihoods = []
    for _ in range(60):
        likelihoods.append(mixtures.compute_log_probs(features)[np.arange(len(states)), states].mean(dtype=float))
        mixtures = em_step(mixtures, features, states, FLOOR)
    assert np.diff(likelihoods).min() > -1e-5
    lighter_first = np.lexsort([mixtures.weights, np.arange(16) // 2])
    np.testing.assert_allclose(mixtures.weights[lighter_first], planted.weights, atol=0.03)
    np.testing.assert_allclose(mixtures.means[lighter_first], planted.means, atol=0.12)
    np.testing.assert_allclose(mixtures.variances[lighter_first], planted.variances, rtol=0.2)


def test_states_with_no_frames_or_identical_ones_stay_finite(rng):
    features, states = np.ones((50, 4), np.float32), np.zeros(50, int)
    mixtures = em_step(split(flat_mixtures(features, 2), np.array([2, 2]), rng), features, states, FLOOR)
    assert np.isfinite(mixtures.compute_log_probs(features + 1)).all()


def test_mixtures_grow_with_the_data_up_to_1024():
    assert affordable_sizes(np.array([0, 400, 10**8])).tolist() == [1, 6, 1024]


def test_a_planted_speaker_transform_is_recovered(planted, rng):
    transform = (np.eye(4, 5) + rng.normal(0, 0.1, (4, 5))).astype(np.float32)
    features, states = draw(planted, 30_000, rng)
    heard = apply_transform(inverse_transform(transform), features)
    adapter, estimate = Adapter(planted), None
    for _ in range(3):
        estimate = adapter.estimate(heard, states, estimate)
    np.testing.assert_allclose(estimate, transform, atol=0.02)


def test_scant_speech_gives_no_transform_and_a_strong_prior_gives_the_identity(planted, rng):
    features, states = draw(planted, 1000, rng)
    assert Adapter(planted).estimate(features[: MIN_SPEECH_FRAMES - 1], states[: MIN_SPEECH_FRAMES - 1]) is None
    assert Adapter(planted).estimate(features, np.full(1000, SILENCE)) is None
    np.testing.assert_allclose(Adapter(planted, 1e8).estimate(2 * features + 1, states), np.eye(4, 5), atol=1e-2)


def test_the_tree_finds_the_contexts_that_matter_and_generalises(rng):
    a, m, n, s = 4, 5, 6, 7  # m and n sound alike; they colour the start of a, and the word's end colours its end
    sounds = {a: 0.0, m: 10.0, n: 11.0, s: -10.0}
    triphones = [(left, a, right) for left in (m, n, s, BOUNDARY) for right in (s, BOUNDARY)]
    triphones.remove((n, a, BOUNDARY))
    triphones += [(BOUNDARY, phone, a) for phone in (m, n, s)]

    def total(left, centre, right, step):
        mean = sounds[centre] + 3 * (step == 0 and left in (m, n)) - 3 * (step == 2 and right == BOUNDARY)
        return powers(rng.normal(mean, 1, (200, 4))).sum(axis=0)

    totals = np.array([[total(*triphone, step) for step in range(STEPS)] for triphone in triphones], float)
    tree = grow_tree(8, np.array(triphones), totals, FLOOR, max_states=100)
    assert [np.count_nonzero((tree.phones == a) & (tree.steps == step)) for step in range(STEPS)] == [2, 1, 2]
    assert tree.state((n, a, BOUNDARY), 0) == tree.state((m, a, s), 0) != tree.state((s, a, s), 0)
    assert tree.state((n, a, BOUNDARY), 2) == tree.state((s, a, BOUNDARY), 2) != tree.state((n, a, s), 2)


def test_the_mlp_gradient_matches_finite_differences(rng):
    mlp = Mlp([rng.normal(size=(5, 6)), rng.normal(size=(6, 3))], [rng.normal(size=6), rng.normal(size=3)], np.ones(3))
    inputs, targets = rng.normal(size=(7, 5)), rng.integers(3, size=7)
    loss, slopes = gradients(mlp, inputs, targets)
    for parameter, slope in zip([*mlp.weights, *mlp.biases], slopes, strict=True):
        for index in np.ndindex(parameter.shape):
            parameter[index] += 1e-7
            assert (gradients(mlp, inputs, targets)[0] - loss) / 1e-7 == pytest.approx(slope[index], abs=1e-4)
            parameter[index] -= 1e-7


def test_the_mlp_divides_by_priors_and_is_neutral_about_a_state_it_never_saw():
    mlp = Mlp([np.zeros((len(CONTEXT), 3))], [np.log([0.5, 0.5, 1e-9])], np.array([0.25, 0.75, 0]))
    np.testing.assert_allclose(mlp.compute_log_probs(np.zeros((2, 1))), np.log([[2, 2 / 3, 1]] * 2), atol=1e-6)
