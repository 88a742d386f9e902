"""The large model's labels for the user's recordings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from entendre.cluster import ordered_map
from entendre.corpus import Row, read_rows
from entendre.distill.speech import learnable
from entendre.model.model import Model
from entendre.nlu.encoder_output import EncoderOutput
from entendre.runtime.progress import track
from entendre.text.normalise import spoken_tokens
from entendre.text.tags import Token
from entendre.training.labels import find_labelled_path
from entendre.training.trainer import Example

_SURELY_OUTSIDE = 0.05  # a rejected clip with more confidence may be a misheard command, and is left out


def stated_labels(paths: Sequence[Path]) -> dict[Example, Row]:
    """The rows that already have an intent or slots, by their audio."""
    rows = (row for path in paths for row in read_rows(path, audio_only=True))
    return {Example.from_row(row): row for row in rows if row.intent or row.slots}


def labelled(
    teacher: Model, clips: Sequence[Example], stated: dict[Example, Row], ray: str | None = None
) -> list[Example]:
    """Each clip that holds words, trimmed to its speech. Outside speech keeps the words heard, untagged."""
    load = partial(Model, teacher.directory.resolve()) if ray else lambda: teacher
    examples = ordered_map(load, _label, ((clip, stated.get(clip)) for clip in clips), ray)
    return [example for example in track(examples, "Labelling", len(clips)) if example.words]


def _label(teacher: Model, item: tuple[Example, Row | None]) -> Example:
    clip, stated = item
    output = teacher.encode(clip.samples())
    start = output.start_s + (clip.start or 0.0)
    end = min(start + output.duration_s, clip.end or float("inf"))
    return replace(clip, start=start, end=end, tokens=learnable(_tokens(teacher, output, stated)))


def _tokens(teacher: Model, output: EncoderOutput, stated: Row | None) -> Sequence[Token]:
    scores = output.log_probs
    if has_closed_domain(teacher):
        if stated and (path := find_labelled_path(teacher.decoder, scores, stated, teacher.settings.language)):
            return path.tokens
        if (result := teacher.pipeline.interpret(output).result).intent is None:
            outside = result.confidence < _SURELY_OUTSIDE
            return spoken_tokens(result.text.split(), teacher.settings.language) if outside else []
    return next((path.tokens for path in teacher.decoder.find_paths(scores)), [])


def has_closed_domain(model: Model) -> bool:
    return model.settings.has_component("grammar")
