"""From word evidence to the probability that a hypothesis is right: a product of logistic regressions."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from entendre.nlu.evidence import WordEvidence

Calibration = Mapping[str, float]  # the weight of each feature
CALIBRATIONS_FILE = Path(__file__).with_name("calibrations.json")
_L2_PENALTY = 0.2


def load_default_calibration(kind: str) -> dict[str, float]:
    """The fit for a kind of acoustic model, as `scripts/fit_verification.py` wrote it. CTC's is the default."""
    calibrations = json.loads(CALIBRATIONS_FILE.read_bytes())
    return calibrations.get(kind, calibrations["ctc"])


def compute_word_probabilities(evidence: Sequence[WordEvidence], calibration: Calibration) -> np.ndarray:
    """The probability that each check passes. Their product is the hypothesis's."""
    log_odds = [sum(calibration.get(name, 0.0) * value for name, value in own.features.items()) for own in evidence]
    return 0.5 + 0.5 * np.tanh(np.array(log_odds) / 2)


def fit_calibration(
    trials: Sequence[Sequence[WordEvidence]],
    is_right: Sequence[bool],
    trial_weights: Sequence[float],
    prior: Calibration | None = None,
) -> dict[str, float]:
    """Maximise the likelihood of the labels, which say that a hypothesis is wrong but not which of its words is.

    The weights are drawn towards `prior`, which also supplies those of features that the trials lack.
    """
    from scipy.optimize import minimize  # slow to import

    names = sorted({name for evidence in trials for own in evidence for name in own.features} | set(prior or ()))
    centre = np.array([(prior or {}).get(name, 0.0) for name in names])
    features = np.array([[own.features.get(name, 0.0) for name in names] for evidence in trials for own in evidence])
    trial_indices = np.repeat(np.arange(len(trials)), [len(evidence) for evidence in trials])
    labels, weights = np.array(is_right), np.array(trial_weights)

    def compute_loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        log_probs = -np.logaddexp(0, -features @ parameters)
        log_right = np.minimum(np.bincount(trial_indices, log_probs, len(trials)), -1e-9)
        loss = -weights @ np.where(labels, log_right, np.log(-np.expm1(log_right)))
        slopes = weights * np.where(labels, -1.0, np.exp(log_right) / -np.expm1(log_right))
        gradient = (slopes[trial_indices] * -np.expm1(log_probs)) @ features
        offset = parameters - centre
        return loss + _L2_PENALTY * offset @ offset, gradient + 2 * _L2_PENALTY * offset

    fit = minimize(compute_loss_and_gradient, centre, jac=True, method="L-BFGS-B")
    return {name: round(float(value), 3) for name, value in zip(names, fit.x, strict=True)}
