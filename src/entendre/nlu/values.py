"""Value normalisation: the one stage that turns a slot's words into what they mean."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import Hypothesis, SlotSpan
from entendre.records import Result, Slot
from entendre.search.path import join_words
from entendre.text.builtin_types import TypeSpec, parse_value
from entendre.text.values import normalised_value


class ImpossibleValueError(Exception):
    """A slot's words have no value of its type. The message becomes the command's rejection reason."""


@dataclass(frozen=True)
class ValueNormaliser:
    language: str = ""
    # From `text.values.learn_values`, for slots that no value tag resolves. None keeps such a slot's words.
    learned_values: Mapping[str, Any] | None = field(default=None, repr=False)
    reference_time: datetime | None = None

    def build_result(self, hypothesis: Hypothesis, encoder_output: EncoderOutput | None = None) -> Result:
        """The hypothesis with its slot values, neither verified nor rejected."""
        return Result(
            text=hypothesis.text,
            intent=hypothesis.intent,
            confidence=hypothesis.confidence,
            slots=tuple(self.build_slot(span, encoder_output) for span in hypothesis.slots),
            words=hypothesis.words,
            response=hypothesis.response,
        )

    def build_slot(self, span: SlotSpan, encoder_output: EncoderOutput | None) -> Slot:
        heard = join_words(span.words)
        if listed := [tag.name for tag in span.tags if tag.kind == "value"]:
            value = json.loads(listed[-1])
        elif span.words and self.language and (type_tags := [tag for tag in span.tags if tag.kind == "type"]):
            heard = (encoder_output and encoder_output.get_written_form(span.words)) or heard
            type_spec = TypeSpec.from_tag(type_tags[-1])
            value = parse_value(type_spec, heard.split(), self.language, self.reference_time)
            if value is None:
                raise ImpossibleValueError(f"{heard!r} is not a valid {type_spec.describe()} for slot {span.name!r}")
        else:
            value = heard = (span.words and encoder_output and encoder_output.get_written_form(span.words)) or heard
            if self.learned_values is not None:
                value = normalised_value(span.name, heard, self.learned_values, self.language)
        start, end = (span.words[0].start, span.words[-1].end) if span.words else (None, None)
        return Slot(span.name, value, heard, start, end, span.confidence)
