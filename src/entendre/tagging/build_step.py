"""The step of `build` that learns from examples."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from entendre.automaton import Automaton
from entendre.convert.text_encoders import convert_text_encoder
from entendre.domain.build_files import DomainFiles
from entendre.errors import InputError, require_torch
from entendre.nlu.component import DomainSources
from entendre.nlu.statistical.text_encoder import TextEncoder
from entendre.tagging.report import ExampleReport, build_example_report, check_examples, check_listed_values
from entendre.tagging.statistical import train_statistical_model
from entendre.tagging.training_set import build_training_set
from entendre.text.tags import Token

_log = logging.getLogger(__name__)


def add_statistical_model(
    sources: DomainSources,
    files: DomainFiles,
    templates_are_examples: bool,
    text_encoder: str | None,
    check_spelling: Callable[[Automaton], None],
) -> tuple[DomainSources, ExampleReport | None]:
    """Without a text encoder, a tagger is trained from scratch on the examples alone."""
    for warning in check_examples(files):
        _log.warning(warning)
    if not text_encoder:
        if templates_are_examples and files.templates.sentences:
            raise InputError(
                f"--nlu statistical needs a text encoder for the language {files.language!r}; "
                "name one with --text-encoder"
            )
        require_torch()
        ignored = ", which ignores lists" * bool(files.list_names)
        _log.warning("No default text encoder knows %r; training a tagger from scratch%s", files.language, ignored)
        return replace(sources, train_tagger=partial(_train_tagger, sources.examples, files.language)), None
    data = build_training_set(files, templates_are_examples)
    check_spelling(data.lexicon.automaton)
    for warning in check_listed_values(data):
        _log.warning(warning)
    model, held_out_scores = train_statistical_model(data, TextEncoder(convert_text_encoder(text_encoder)))
    return replace(sources, statistical_model=model), build_example_report(data, held_out_scores)


def _train_tagger(examples: Sequence[Sequence[Token]], language: str, directory: Path) -> None:
    from entendre.tagging.train import train_tagger  # imports torch

    train_tagger(examples, directory, language)
