"""Tagged transcripts for rows that have an intent and slots but no text: a search under the domain and the labels."""

import json
import logging
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from entendre.convert.bases import converted, default_base
from entendre.corpus import Row, SlotLabel
from entendre.domain.compile import compile_domain
from entendre.domain.read import read_domain
from entendre.model.model import Model
from entendre.nlu.paths import read_result
from entendre.runtime.progress import track
from entendre.scoring import CONVENTIONS
from entendre.search.decoder import Decoder
from entendre.search.path import Path as SearchPath
from entendre.text.tags import CLOSE, SemanticTag, Token, format_tagged
from entendre.training.filtering import filter_rows
from entendre.training.trainer import Example

_BONUS = 8.0  # nats for each labelled slot, so that one that was said indistinctly stays in the beam
_CANDIDATES = 10

_log = logging.getLogger(__name__)


class Labeller:
    def __init__(self, domain: Path, language: str, base: str | None = None) -> None:
        self._domain, self._language, self._base = domain, language, base
        self._automaton = compile_domain(read_domain(domain, language))

    @cached_property
    def _model(self) -> Model:
        return Model(converted(self._base or default_base(self._language)))

    def transcribed(self, rows: list[Row]) -> list[Row]:
        """The rows with a text each. Those that no sentence of the domain fits are named and left out."""
        if not (count := sum(row.text is None for row in rows)):
            return rows
        _log.info("Writing transcripts for %s rows from their labels", f"{count:,}")
        decoder = Decoder(self._model.acoustic.units, self._model.acoustic.frame_s, self._automaton)
        done = [_transcribed(self._model, decoder, r) if r.text is None else r for r in track(rows, "Transcribing")]
        return filter_rows(
            done, [row.text is not None for row in done], f"no sentence of {self._domain} has the labels"
        )


def find_labelled_path(decoder: Decoder, scores: np.ndarray, row: Row, language: str = "") -> SearchPath | None:
    """The best path through the decoder's domain that has the row's intent and slots, if there is one."""
    wanted = Counter(
        (slot.name, _compared(slot.heard if slot.value is None else slot.value)) for slot in row.slots or ()
    )
    names, values = {name for name, _ in wanted}, {value for _, value in wanted}

    def bonus(mark: SemanticTag) -> float:
        if mark.kind == "intent" and row.intent:
            return 0.0 if mark.name == row.intent else -np.inf
        if mark.kind == "open" and row.slots is not None:
            return _BONUS if mark.name in names else -np.inf
        if mark.kind == "value" and row.slots is not None:
            return 0.0 if _compared(json.loads(mark.name)) in values else -np.inf
        return 0.0

    for path in decoder.with_bonuses(bonus).find_paths(scores, _CANDIDATES, by_meaning=True):
        slots = read_result(decoder, path, scores, language).slots
        found = Counter((slot.name, _compared(slot.value)) for slot in slots)
        if row.slots is None or found == wanted:
            return path
    return None


def _compared(value: Any) -> str:
    return CONVENTIONS["default"].value(value)


def _transcribed(model: Model, decoder: Decoder, row: Row) -> Row:
    scores = model.encode(Example.from_row(row).samples()).log_probs
    if (path := find_labelled_path(decoder, scores, row, model.settings.language)) is None:
        return row
    result = read_result(decoder, path, scores, model.settings.language)
    slots = [SlotLabel(name=slot.name, value=slot.value, heard=slot.heard) for slot in result.slots]
    return row.model_copy(
        update={"text": format_tagged(_flattened(path.tokens)), "slots": slots, "intent": result.intent}
    )


def _flattened(tokens: list[Token]) -> list[Token]:
    """Words and outermost tags, without the slots that the domain fixes and that nobody says."""
    flat: list[Token] = []
    depth = 0
    for token in tokens:
        if isinstance(token, str):
            flat.append(token)
        elif token.kind == "open":
            flat += [token] * (depth == 0)
            depth += 1
        elif token == CLOSE:
            depth -= 1
            if depth == 0:
                flat = [*flat, token] if isinstance(flat[-1], str) else flat[:-1]
    return flat
