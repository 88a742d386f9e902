"""Utterance verification: comparing a hypothesis with the acoustic evidence, word by word."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from entendre.nlu.calibration import Calibration, compute_word_probabilities
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.evidence import WordEvidence, collect_evidence
from entendre.nlu.hypothesis import Hypothesis
from entendre.text.locale import get_locale

# Under any calibration, a clearly recognised negation, number or common word that the command lacks rejects it.
_MIN_NEGATION_CONFIDENCE = 0.7
_MIN_NUMBER_CONFIDENCE = 0.8
_MIN_CONTRADICTION_CONFIDENCE, _MIN_CONTRADICTION_GAP_NATS = 0.9, 7.0
_EXCUSES = ("same_sound", "articles_only", "inflection", "expected_is_rare", "transcribed_is_rare")


@dataclass(frozen=True)
class Verdict:
    probability: float = 1.0  # that the hypothesis is what was said
    cause: str = ""  # names the word with the least support


@dataclass(frozen=True)
class Verifier:
    language: str
    calibration: Calibration

    def verify(self, hypothesis: Hypothesis, output: EncoderOutput) -> Verdict:
        """Words that a grammar did not choose come from the audio alone, and need no verification."""
        if output.is_exact or not hypothesis.is_forced:
            return Verdict()
        if not (evidence := collect_evidence(hypothesis, output, self.language)):
            return Verdict()
        if negation := _find_omitted_negation(evidence, get_locale(self.language).negations):
            return Verdict(0.0, f"negation: {negation!r} is not in the command")
        probabilities = compute_word_probabilities(evidence, self.calibration)
        probabilities[[_is_contradicted(own) for own in evidence]] *= 0.01
        return Verdict(float(probabilities.prod()), evidence[probabilities.argmin()].describe())


def _find_omitted_negation(evidence: Sequence[WordEvidence], negations: Sequence[str]) -> str | None:
    """A negation reverses a command at very little acoustic cost: "with sugar", "without sugar"."""
    for own in evidence:
        if not own.features.get("same_sound") and not any(word.text in negations for word in own.expected):
            for word in own.transcribed:
                if word.text in negations and word.confidence > _MIN_NEGATION_CONFIDENCE:
                    return word.text
    return None


def _is_contradicted(evidence: WordEvidence) -> bool:
    if evidence.features.get("isolated_deletion"):  # no word of the command was recognised, nor any other
        return True
    is_large_gap = math.expm1(evidence.features.get("gap", 0.0)) > _MIN_CONTRADICTION_GAP_NATS
    if is_large_gap and evidence.features["deletion"] and evidence.features["in_slot"]:
        return not evidence.features["articles_only"]  # a word of a value, where the recogniser heard nothing
    confidence = min((word.confidence for word in evidence.transcribed), default=0.0)
    if evidence.features.get("number_differs") and confidence > _MIN_NUMBER_CONFIDENCE:
        return True  # numbers that sound alike are still different values: "third", "thirty"
    return (
        is_large_gap
        and confidence > _MIN_CONTRADICTION_CONFIDENCE
        and not any(evidence.features[name] for name in _EXCUSES)
    )
