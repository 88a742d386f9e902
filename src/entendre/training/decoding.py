"""Choosing how a trained model decodes: which n-gram model, if any, and with which weights."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from entendre.lm import NgramModel
from entendre.lm.sources import model_from_sources
from entendre.nlu.paths import decode_result
from entendre.records import Result
from entendre.runtime.progress import working
from entendre.scoring import Conventions, Scores, score
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.search.tuning import tune
from entendre.text.tags import to_lm_word
from entendre.training.data import Data, marks, reference
from entendre.training.options import LmUnit, TrainOptions
from entendre.training.trainer import AcousticTrainer, Example

DEFAULT_ORDER = 5
_MAX_TUNING_UTTERANCES = 300  # utterances
_MAX_OOV_RATE = 0.05  # with more unknown words than this on dev, a model of characters is tried as well
_MAX_ALPHABET_SIZE = 150  # in an alphabet, accented forms included
_ERROR_RATES = ("word_error_rate", "character_error_rate", "concept_value_error_rate")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Decoding:
    lm: NgramModel | None = None
    search: SearchOptions | None = None
    dev: Scores | None = None

    @property
    def name(self) -> str:
        return (
            "greedy"
            if self.lm is None
            else f"{self.lm.order}-gram of {'characters' if self.lm.characters else 'words'}"
        )

    def decoder(self, trainer: AcousticTrainer) -> Decoder:
        return Decoder(trainer.units, trainer.frame_s, lm=self.lm, options=self.search)


def language_model(
    data: Data, texts: Sequence[Path], options: TrainOptions, unit: LmUnit | None, vocabulary: int | None
) -> NgramModel:
    """The transcripts, tags and all, mixed with the texts."""
    train, dev = ([list(example.tokens) for example in part] for part in (data.train, data.dev))
    order = options.order or _choose_default_order(data, unit)
    with working(f"Making the {order}-gram model of {unit or 'words'}"):
        return model_from_sources(
            train, texts, data.language or options.language, order, dev, unit == "characters", vocabulary
        )


def _choose_default_order(data: Data, unit: LmUnit | None) -> int:
    """Letters need a longer context than words, or than characters that stand for syllables."""
    characters = {character for example in data.train for word in example.words for character in word}
    return 6 if unit == "characters" and len(characters) <= _MAX_ALPHABET_SIZE else DEFAULT_ORDER


def language_models(data: Data, texts: Sequence[Path], options: TrainOptions) -> list[NgramModel]:
    """The models that are worth trying."""
    models = [language_model(data, texts, options, options.lm_unit, options.vocabulary)]
    if options.lm_unit or options.vocabulary or options.acoustic == "hmm" or marks(data.train):
        return models
    known = set(models[0].vocabulary)
    unknown = [to_lm_word(word) not in known for example in data.dev for word in example.words]
    if unknown and np.mean(unknown) > _MAX_OOV_RATE:
        models.append(language_model(data, texts, options, "characters", None))
    return models


def compare_decodings(
    trainer: AcousticTrainer,
    dev: Sequence[Example],
    starts: Sequence[Decoding],
    language: str = "",
    *,
    tuned: bool = False,
) -> list[Decoding]:
    """Each of `starts` tuned and scored on dev, and greedy decoding where it is possible. The best comes first.

    `tuned` says that the weights of `starts` are to be kept.
    """
    if not any(example.words for example in dev):
        return list(starts)
    scores = list(trainer.scores(dev))
    step = math.ceil(len(dev) / _MAX_TUNING_UTTERANCES)
    tried = []
    for start in [*starts, *[Decoding()] * (trainer.units.topology.blank is not None)]:
        decoder, search = start.decoder(trainer), start.search
        if start.lm and not tuned:
            with working(f"Tuning the search under the {start.name}"):
                search = tune(
                    decoder,
                    scores[::step],
                    lambda results: _sum_errors(_score_results(dev[::step], results, language)),
                    decode_result,
                )
            decoder = decoder.with_options(**search.model_dump())
        measured = _score_results(dev, [decode_result(decoder, matrix) for matrix in scores], language)
        _log.info("Dev, %s: %s", start.name, summary(measured))
        tried.append((_sum_errors(measured), Decoding(start.lm, search, measured)))
    return [decoding for _, decoding in sorted(tried, key=lambda pair: pair[0])]


def headline(scores: Scores) -> dict[str, float]:
    """The main figures that the references can give."""
    names = (*_ERROR_RATES[:2], "character_error_rate_without_tones", "concept_error_rate", _ERROR_RATES[2])
    return {name: scores.measures[name].value for name in (*names, "command_accuracy") if name in scores.measures}


def summary(scores: Scores) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value:.1%}" for name, value in headline(scores).items())


def _score_results(examples: Sequence[Example], results: Sequence[Result], language: str) -> Scores:
    # Ids may repeat across files, or be empty.
    names = [f"{example.id} ({index + 1})".strip() for index, example in enumerate(examples)]
    references = (reference(example.tokens, name) for example, name in zip(examples, names, strict=True))
    hypotheses = (replace(result, id=name) for result, name in zip(results, names, strict=True))
    return score(references, hypotheses, Conventions(language=language))


def _sum_errors(scores: Scores) -> float:
    return sum(scores.get(name) or 0.0 for name in _ERROR_RATES) - (scores.get("intent_accuracy") or 0.0)
