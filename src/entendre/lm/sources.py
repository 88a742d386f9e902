"""From transcripts and raw text to one model: normalise, model each source, mix (Laurent and Lamel, section 4)."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from string import whitespace
from typing import TypeVar

from entendre.errors import InputError
from entendre.io.files import PathLike, read_lines
from entendre.lm.kneser_ney import check_order, estimate
from entendre.lm.mixing import fit_weights, likeliest_words, mix
from entendre.lm.model import NgramModel
from entendre.lm.text import EncodedCorpus
from entendre.lm.tokeniser import split_words, tokenise
from entendre.runtime.progress import track
from entendre.text import korean
from entendre.text.locale import base_language
from entendre.text.normalise import normalise_text, plain_words, spoken_tokens
from entendre.text.orthography import get_orthography
from entendre.text.tags import CLOSE, Token, parse_tagged

T = TypeVar("T")

_HELD_OUT_EVERY = 10
# A stop after an initial or a short capitalised word ("J. Smith", "Dr. Who") does not end a sentence.
_SENTENCE_END = re.compile(r"[.!?…](?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.)(?<!\.[a-z]\.)[\"”»)]?\s+|[。！？।]")

_log = logging.getLogger(__name__)


def model_from_sources(
    transcripts: Sequence[Sequence[Token]],
    texts: Iterable[PathLike],
    language: str,
    order: int,
    dev: Sequence[Sequence[Token]] | None = None,
    characters: bool = False,
    vocabulary_size: int | None = None,
) -> NgramModel:
    """A mixture of a model of the `transcripts`, which are already normalised, and one of each file of raw text.

    The weights are fitted on `dev`, or else on a tenth of the transcripts, which then go back in. With neither they
    are equal. `vocabulary_size` keeps the likeliest words under the mixed unigram model.
    """
    check_order(order)
    transcripts = [tokens for tokens in transcripts if tokens]
    sources = {"transcripts": EncodedCorpus.of(transcripts, characters)} if transcripts else {}
    for path in track(list(texts), "Reading text"):
        sources[str(path)] = read_corpus([path], language, characters)
    if not sources:
        raise InputError("a language model needs transcripts or text, and there is neither")

    fitting = list(sources.values())
    holds_out = not dev and len(sources) > 1 and len(transcripts) >= _HELD_OUT_EVERY
    if holds_out:
        dev = transcripts[::_HELD_OUT_EVERY]
        fitting[0] = EncodedCorpus.of((t for index, t in enumerate(transcripts) if index % _HELD_OUT_EVERY), characters)
    vocabulary = None
    if vocabulary_size is not None:
        shares = fit_weights([estimate(text, 1) for text in fitting], dev or [])
        vocabulary = likeliest_words([estimate(text, 1) for text in sources.values()], shares, vocabulary_size)

    models = [estimate(text, order, vocabulary=vocabulary) for text in fitting]
    if len(models) == 1:
        return models[0]
    weights = fit_weights(models, dev or [])
    _log.info("Language model weights: %s", ", ".join(f"{n} {w:.3f}" for n, w in zip(sources, weights, strict=True)))
    if holds_out:
        models[0] = estimate(sources["transcripts"], order, vocabulary=vocabulary)
    return mix(models, weights=weights)


def read_corpus(paths: Iterable[PathLike], language: str | None = None, characters: bool = False) -> EncodedCorpus:
    """The sentences of all the files, under the rules of `read_sentences`."""
    if language or characters:
        return EncodedCorpus.of(chain.from_iterable(read_sentences(path, language) for path in paths), characters)
    return tokenise(chain.from_iterable(map(_lines, paths)))


def read_sentences(path: PathLike, language: str | None = None) -> Iterator[Sequence[Token]]:
    """A file's lines, split on white space; or, given a `language`, its sentences as the words that would be said."""
    if not language:
        return map(split_words, _lines(path))
    fault = f"{path}: has no words that can be used in the language {language!r}"
    return _at_least_one(filter(None, _spoken_sentences(path, language)), fault)


def _lines(path: PathLike) -> Iterator[str]:
    return _at_least_one((line for _, line in read_lines(path) if line.strip(whitespace)), f"{path}: has no words")


def _at_least_one(items: Iterator[T], fault: str) -> Iterator[T]:
    if (first := next(items, None)) is None:
        raise InputError(fault)
    return chain([first], items)


def _spoken_sentences(path: PathLike, language: str) -> Iterator[Sequence[Token]]:
    is_korean = base_language(language) == "ko"
    orthography = get_orthography(language)
    kept, dropped = 0, Counter[str]()
    for _, line in read_lines(path):
        if tagged := _with_concepts(line):
            kept += 1
            yield spoken_tokens(tagged, language)
            continue
        for sentence in filter(str.strip, _SENTENCE_END.split(orthography.protect_letters(line))):
            sentence = orthography.restore_letters(sentence)
            sentence, reason = korean.clean(sentence) if is_korean else (sentence, None)
            if reason:
                dropped[reason] += 1
            else:
                kept += 1
                yield plain_words(sentence) if is_korean else normalise_text(sentence, language)
    if dropped:
        reasons = ", ".join(f"{reason} {count:,}" for reason, count in dropped.most_common())
        _log.info("%s: kept %s sentences and dropped %s (%s)", path, f"{kept:,}", f"{dropped.total():,}", reasons)


def _with_concepts(line: str) -> list[Token] | None:
    """The line's tokens if it has concept tags. In raw text, an angle bracket that is not balanced is punctuation."""
    if "<" not in line:
        return None
    try:
        tokens = parse_tagged(line)
    except InputError:
        return None
    return tokens if CLOSE in tokens else None
