"""From manifests to examples. Whatever can be wrong with them is found here, before any training."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from entendre.audio.read import audio_duration
from entendre.corpus import Row, read_rows
from entendre.corpus.alphabet import infer_language
from entendre.corpus.check import check_splits
from entendre.corpus.copies import merge_document_copies
from entendre.corpus.split import hold_out
from entendre.errors import InputError
from entendre.text.normalise import normalise_text, spoken_tokens
from entendre.text.orthography import Orthography, get_orthography
from entendre.text.tags import (
    SemanticTag,
    Span,
    Token,
    format_tagged,
    parse_tagged,
    star_mode,
    with_tags,
    words_and_spans,
)
from entendre.training.filtering import filter_rows
from entendre.training.labels import Labeller
from entendre.training.trainer import Example

MAX_UTTERANCE_S = 60
_FEWEST_TO_SPLIT = 20  # rows; with fewer, every one is needed for training
_DEV_SHARE, _MOST_DEV = 0.1, 1000
_NAMED = 10

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Data:
    train: list[Example]
    dev: list[Example]
    rows: list[Row]  # those of `train`, which may also say what their slots mean
    language: str = ""  # with the orthography of the transcripts

    def starred(self) -> "Data":
        """The same data in star mode."""
        if not any(mark.kind == "open" for mark in marks(self.train)):
            raise InputError(
                f"{self.train[0].source_location}: star mode keeps only the concepts, and these rows have none"
            )
        return self._rewritten(lambda example: star_mode(example.tokens))

    def words_only(self) -> "Data":
        return self._rewritten(lambda example: example.words)

    def _rewritten(self, tokens: Callable[[Example], Sequence[Token]]) -> "Data":
        train, dev = ([replace(e, tokens=tuple(tokens(e))) for e in part] for part in (self.train, self.dev))
        return replace(self, train=train, dev=dev)


def read_checked(
    parts: dict[str, Sequence[Path]], *, tiers: Sequence[str] = (), needs_text: bool = True
) -> dict[str, list[Row]]:
    """The rows of each part, such as "train" and "dev". One error names every fault, by file and line.

    Without `needs_text`, labels may stand in for a transcript, as they always may in "test".
    """
    faults: list[InputError] = []
    rows = {
        name: list(
            merge_document_copies(row for path in paths for row in read_rows(path, tiers=tiers, on_error=faults.append))
        )
        for name, paths in parts.items()
    }
    # Ids may repeat across files, and a transcript that is too long for its audio costs only its own row.
    audio = {
        name: (row.model_copy(update={"text": None, "id": str(index)}) for index, row in enumerate(part))
        for name, part in rows.items()
    }
    report = check_splits(audio)
    report.problems[:0] = map(str, faults)
    orthography = infer_language((row for part in rows.values() for row in part), "")[0].orthography
    for name, part in rows.items():
        report.problems += filter(None, (_text_fault(row, needs_text and name != "test", orthography) for row in part))
        if parts[name] and not part and not faults:
            report.problems.append(f"{parts[name][0]}: has no rows")
    report.raise_problems()
    cause = 'there is no "text"; untranscribed audio goes with --raw'
    return {name: filter_rows(part, list(map(_annotated, part)), cause) for name, part in rows.items()}


def _annotated(row: Row) -> bool:
    return row.text is not None or bool(row.slots or row.intent)


def _text_fault(row: Row, needs_text: bool, orthography: Orthography) -> str | None:
    if row.text is None and needs_text and _annotated(row):
        return (
            f'{row.source_location}: the row has labels and no "text"; '
            "with --domain, a transcript is written from the labels"
        )
    try:
        parse_tagged(orthography.remove_annotations(row.text or ""))
    except InputError as error:
        return f"{row.source_location}: {error}"
    return None


def prepare(train: list[Row], dev: list[Row], language: str, domain: Path | None = None) -> Data:
    """Examples from checked rows. Without `dev`, some are held out: whole speakers, where there are enough."""
    language = infer_language(train + dev, language)[0]
    train, dev = _short_enough(train), _short_enough(dev)
    if domain:
        labeller = Labeller(domain, language)
        train, dev = labeller.transcribed(train), labeller.transcribed(dev)
    if not dev and len(train) >= _FEWEST_TO_SPLIT:
        train, dev = hold_out(train, min(_DEV_SHARE, _MOST_DEV / len(train)))
        _log.info("Holding out %d of the %d rows as a dev set", len(dev), len(train) + len(dev))
    data = Data(to_examples(train, language), to_examples(dev, language), train, language)
    if not any(example.words for example in data.train):
        raise InputError(f"{train[0].source_location}: neither this row nor any other has words to learn from")
    _warn_of_unseen(data)
    return data


def _short_enough(rows: list[Row]) -> list[Row]:
    def fits(row: Row) -> bool:
        return (row.stop or audio_duration(row.audio_path)) - (row.start or 0) <= MAX_UTTERANCE_S

    cause = f"the audio lasts over {MAX_UTTERANCE_S} s; cut it into utterances with `entendre align`"
    return filter_rows(rows, list(map(fits, rows)), cause)


def to_examples(rows: Iterable[Row], language: str) -> list[Example]:
    examples, untagged = [], []
    for row in rows:
        text = get_orthography(language).remove_annotations(row.text or "")
        words, spans = words_and_spans(spoken_tokens(parse_tagged(text), language))
        if row.slots and not spans:
            spans = _find_slots(row, words, language)
            untagged += [row.source_location] * (len(spans) < len(row.slots))
        tokens = with_tags(words, [span for span in spans if span.end > span.start])
        examples.append(Example.from_row(row, tokens + ([SemanticTag("intent", row.intent)] if row.intent else [])))
    if untagged:
        _log.warning(
            "in %d rows, such as %s, a slot's words are not in the text, so that slot is not learned from the row; "
            'tag the text, or give the slot its "heard"',
            len(untagged),
            untagged[0],
        )
    return examples


def _find_slots(row: Row, words: list[str], language: str) -> list[Span]:
    """Where each slot is said in an untagged transcript. The longest go first, since they may hold a shorter one."""
    said = [(slot.name, normalise_text(slot.heard or str(slot.value), language)) for slot in row.slots or ()]
    free: list[str | None] = list(words)
    spans = []
    for name, wanted in sorted(said, key=lambda slot: -len(slot[1])):
        starts = (start for start in range(len(free)) if wanted and free[start : start + len(wanted)] == wanted)
        if (start := next(starts, None)) is not None:
            spans.append(Span(name, start, start + len(wanted)))
            free[start : start + len(wanted)] = [None] * len(wanted)
    return sorted(spans, key=lambda span: span.start)


def alphabet(examples: Iterable[Example]) -> Counter[str]:
    """The letters, decomposed: jamo for Hangul, and a tone mark apart from its vowel."""
    return Counter(unicodedata.normalize("NFD", "".join(word for example in examples for word in example.words)))


def marks(examples: Iterable[Example]) -> set[SemanticTag]:
    return {token for example in examples for token in example.tokens if isinstance(token, SemanticTag)}


def reference(tokens: Sequence[Token], name: str) -> Row:
    """The row to score against, for a model that should say these tokens."""
    intents = [token.name for token in tokens if isinstance(token, SemanticTag) and token.kind == "intent"]
    return Row.model_validate({"id": name, "text": format_tagged(tokens)} | ({"intent": intents[0]} if intents else {}))


def _warn_of_unseen(data: Data) -> None:
    unseen = {
        "characters": {
            f"{letter!r} (U+{ord(letter):04X})" for letter in alphabet(data.dev).keys() - alphabet(data.train)
        },
        "concepts and intents": {mark.name for mark in marks(data.dev) - marks(data.train) if mark.name},
    }
    for kind, names in unseen.items():
        if names:
            _log.warning(
                "the dev set has %d %s that training lacks, and that the model cannot learn: %s. "
                "Either they are rare, or the two sets are written differently",
                len(names),
                kind,
                ", ".join(sorted(names)[:_NAMED]),
            )
