"""Making a model from text alone: a pretrained base, with a domain or an n-gram model to search under."""

import os
import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from entendre.acoustic.base import Units
from entendre.acoustic.ctc import CtcSettings
from entendre.acoustic.whisper import WhisperSettings
from entendre.automaton import Automaton
from entendre.convert.bases import converted, default_base
from entendre.domain.build_files import read_domain_files
from entendre.domain.builtin_lists import get_builtin_vocabulary
from entendre.domain.compile import compile_domain
from entendre.domain.examples import without_values
from entendre.domain.templates import Domain
from entendre.errors import InputError, format_suggestion
from entendre.io.files import PathLike
from entendre.lm.sources import model_from_sources
from entendre.model.directory import SETTINGS_FILE, check_target, get_acoustic_files, read_settings, save_model
from entendre.model.model import Model
from entendre.model.settings import DEFAULT_THRESHOLD, ModelSettings
from entendre.nlu.component import ComponentContext, DomainSources
from entendre.nlu.registry import build_components
from entendre.nlu.schema import DomainSchema, select_examples
from entendre.runtime.hub import PINNED_REVISIONS
from entendre.runtime.progress import working
from entendre.search.options import ADAPTATION_SEARCH, GRAMMAR_SEARCH, SearchOptions
from entendre.text.clitics import join_clitics
from entendre.text.normalise import spoken_tokens
from entendre.text.orthography import inherit_orthography
from entendre.text.tags import Token

if TYPE_CHECKING:
    from entendre.tagging.report import ExampleReport

_ORDER = 4
_SHOWN = 4
_BLANK_NATS_PER_S = 37.5
_NLU_MODES = ("grammar", "statistical")


@dataclass(frozen=True)
class Built:
    """What went into a model."""

    base: str
    language: str
    sentences: int = 0  # templates and examples
    intents: list[str] = field(default_factory=list)
    slots: list[str] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    samples: list[list[Token]] = field(default_factory=list)  # a few sentences that it understands
    text_encoder: str | None = None
    report: "ExampleReport | None" = None


def build(
    domain: PathLike | Sequence[PathLike] | None,
    output: PathLike,
    base: str | Model | None = None,
    language: str | None = None,
    texts: Sequence[PathLike] = (),
    threshold: float = DEFAULT_THRESHOLD,
    nlu: str = "grammar",
    text_encoder: str | None = None,
) -> Built:
    """Write a model folder. Templates give a closed domain, examples an open one, and neither a plain transcriber.

    `domain` is one or more files and directories. With `nlu="statistical"`, templates also serve as examples.
    `texts` adapt an open model to their words and wordings. Faults in the examples are logged as warnings.
    """
    check_target(output)
    if not 0 <= threshold <= 1:
        raise InputError(f"the threshold must be from 0 to 1, not {threshold}")
    if nlu not in _NLU_MODES:
        raise InputError(f"unknown nlu={nlu!r}; {format_suggestion(nlu, _NLU_MODES)}")
    paths = [domain] if isinstance(domain, str | os.PathLike) else list(domain or ())
    base_model, base = (base, str(base.directory)) if isinstance(base, Model) else (None, base)
    default_language = read_settings(base).language if base and Path(base, SETTINGS_FILE).exists() else "en"
    files = read_domain_files(paths, language, default_language) if paths else None
    language = files.language if files else inherit_orthography(language or default_language, default_language)
    examples = [example.tokens for example in files.examples] if files else []
    automaton = compile_domain(files.templates) if files and files.templates.sentences else None
    is_statistical = bool(examples) or nlu == "statistical"
    is_closed = bool(automaton) and not is_statistical
    if is_closed and texts:
        raise InputError(f"{paths[0]}: a closed domain takes no --text; add the sentences to it, or use a wildcard")
    if (is_statistical and not files) or (text_encoder and not is_statistical):
        raise InputError("statistical NLU and --text-encoder need examples, or templates with --nlu statistical")
    base = base or default_base(language)
    words = [
        join_clitics((t for t in spoken_tokens(tokens, language) if isinstance(t, str)), language)
        for tokens in examples
    ]
    lm = model_from_sources(words, texts, language, _ORDER) if words or texts else None

    base_model = base_model or Model(converted(base))
    inherited, acoustic = base_model.settings, base_model.acoustic
    if isinstance(inherited.acoustic, WhisperSettings):
        inherited.acoustic.get_prompt(language)  # raises for a language that the model lacks
    check_spelling = partial(
        _check_spelling, language=language, units=acoustic.units, subject=f"{', '.join(map(str, paths))}: {base}"
    )
    if automaton:
        check_spelling(automaton)
    sources, report = DomainSources(automaton, examples), None
    if files and is_statistical:
        # Imported here, because ONNX, tokenizers and scipy's solvers would slow down every build from templates.
        from entendre.convert.text_encoders import get_default_text_encoder
        from entendre.tagging.build_step import add_statistical_model

        text_encoder = text_encoder or get_default_text_encoder(language)
        sources, report = add_statistical_model(sources, files, nlu == "statistical", text_encoder, check_spelling)
    search: SearchOptions | None
    if is_closed:
        search = _get_grammar_search(inherited)
    elif base_model.decoder.lm:
        search, lm = inherited.search, lm or base_model.decoder.lm  # a trained model's search was tuned
    else:
        search = ADAPTATION_SEARCH if lm else None
    grammar_search = _get_grammar_search(inherited) if is_statistical else None
    context = ComponentContext(language, acoustic.units, acoustic.frame_s, search, lm, grammar_search=grammar_search)
    templates = files.templates if files else Domain(language, [])
    additions = DomainSchema(
        written_phrases=templates.written_phrases,
        examples=select_examples(examples),
        rejection_response=templates.rejection_response,
    )
    provenance = {
        "domain": ", ".join(Path(path).name for path in paths) or None,
        "nlu": nlu,
        "text_encoder": text_encoder,
        "text_encoder_revision": PINNED_REVISIONS.get(text_encoder or ""),
    }
    with tempfile.TemporaryDirectory() as scratch:
        entries, schema, component_files = build_components(sources, context, Path(scratch))
        settings = inherited.model_copy(
            update={
                "language": language,
                "components": entries,
                "domain_schema": schema.merge(additions),
                "threshold": threshold,
                "search": search,
                "grammar_search": grammar_search,
                "values": None if automaton else inherited.values,
                "provenance": inherited.provenance | provenance,
            }
        )
        save_model(output, settings, get_acoustic_files(base_model.directory, inherited), component_files, lm)
    with working("Preparing the search"):  # numba compiles once for each installation: now, not at the first command
        base_model.decoder.find_paths(np.zeros((1, len(acoustic.units.topology.pieces)), np.float32))
    sampled = islice(automaton.sample_sentences(random.Random(0)), 50) if automaton else ()
    sentences = list(map(list, dict.fromkeys(map(tuple, [*sampled, *without_values(examples)]))))
    shown = random.Random(0).sample(sentences, min(_SHOWN, len(sentences)))
    count = len(examples) + len(templates.sentences)
    intents, slots = list(schema.intents), list(schema.slots)
    return Built(base, language, count, intents, slots, schema.lists, shown, text_encoder, report)


def _get_grammar_search(base: ModelSettings) -> SearchOptions:
    """In noise a CTC network falls back on the blank, and the grammar then drops faint words; so the blank pays."""
    penalty = _BLANK_NATS_PER_S * base.acoustic.frame_s if isinstance(base.acoustic, CtcSettings) else 0.0
    unknown_penalty = GRAMMAR_SEARCH.unknown_penalty + penalty  # or open slots would fill with noise
    return GRAMMAR_SEARCH.model_copy(update={"blank_penalty": penalty, "unknown_penalty": unknown_penalty})


def _check_spelling(automaton: Automaton, language: str, units: Units, subject: str) -> None:
    """A word that the base cannot spell would silently never be recognised."""
    unspellable = [word for word in automaton.get_words() if not units.spell(word)]
    if unspellable:  # a built-in type has rare variants, such as "foxtrot", that a small lexicon may lack
        optional_words = get_builtin_vocabulary(automaton, language)
        unspellable = [word for word in unspellable if word not in optional_words]
    if unspellable:
        raise InputError(
            f"{subject} cannot spell {', '.join(map(repr, unspellable[:10]))}{' and more' * (len(unspellable) > 10)}; "
            "check the language, or write such a word as it sounds (in a list: `in:` the sound, `out:` the value)"
        )
