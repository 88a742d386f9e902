"""Labels from a pretrained recogniser that knows the language."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from rapidfuzz.distance import Levenshtein

from entendre.audio import SAMPLE_RATE
from entendre.cluster import ordered_map
from entendre.errors import InputError, require_torch
from entendre.runtime.progress import track
from entendre.text.locale import base_language
from entendre.text.normalise import normalise_text
from entendre.training.trainer import Example

if TYPE_CHECKING:
    from entendre.convert.whisper_teacher import WhisperTeacher

# Whisper costs the same for any window up to 30 s, so short clips share one. It often leaves out the end of a full one.
_WINDOW_S = 24
_GAP = np.zeros(SAMPLE_RATE // 4, np.float32)
_BATCH = 8
_SHARD_SIZE = 200  # clips that one worker takes at a time
_SKIP = 0.95  # per letter of a word that goes to no clip: just under an edit, so that made-up words fall out
_MAX_DISAGREEMENT = 0.5  # past this share of letters, the teacher made the words up or the clip is not in the language


def check_teacher(name: str, language: str) -> Path:
    """The teacher's folder, once it is known to be a Whisper model that has learned the language."""
    require_torch()
    from entendre.convert.download import download

    directory = download(name)
    try:
        generation = json.loads((directory / "generation_config.json").read_bytes())
        languages = generation["lang_to_id"] if generation["is_multilingual"] else ["<|en|>"]
    except (OSError, ValueError, KeyError):
        raise InputError(f"{name}: a teacher must be a Whisper model, such as openai/whisper-small") from None
    if f"<|{base_language(language)}|>" not in languages:
        raise InputError(f"{name}: does not know the language {language!r}; train without --teacher")
    return directory


def teacher_labels(name: str, language: str, clips: Sequence[Example], ray: str | None = None) -> list[list[str]]:
    """The teacher's words for each clip, or none where they are far from the student's, which are the clip's tokens."""
    directory = check_teacher(name, language)
    from entendre.convert.whisper_teacher import WhisperTeacher

    shards = [clips[first : first + _SHARD_SIZE] for first in range(0, len(clips), _SHARD_SIZE)]
    load = partial(WhisperTeacher, directory, base_language(language))
    done = ordered_map(load, partial(_label_shard, language), shards, ray)
    return [label for labels in track(done, "The teacher is transcribing", len(shards)) for label in labels]


def _label_shard(language: str, teacher: "WhisperTeacher", clips: Sequence[Example]) -> list[list[str]]:
    windows = _pack_windows(clips)
    labels: list[list[str]] = []
    while batch := list(islice(windows, _BATCH)):
        texts = teacher.transcribe([np.concatenate(window) for window in batch])
        for window, text in zip(batch, texts, strict=True):
            hypotheses = [clip.words for clip in clips[len(labels) : len(labels) + len(window)]]
            labels += assign_words_to_clips(normalise_text(text, language), hypotheses)
    return labels


def assign_words_to_clips(words: Sequence[str], hypotheses: Sequence[Sequence[str]]) -> list[list[str]]:
    """Cut a window's words into a run for each clip, with the fewest edits from the clips' drafts."""
    letters = [_decompose([word]) for word in words]
    # best[n]: the cost of the clips so far over the first n words, and their labels
    best: list[tuple[float, list[list[str]]]] = [(_SKIP * len("".join(letters[:n])), []) for n in range(len(words) + 1)]
    for hypothesis in map(_decompose, hypotheses):
        before, best = best, []
        for stop in range(len(words) + 1):
            edits = [Levenshtein.distance("".join(letters[start:stop]), hypothesis) for start in range(stop + 1)]
            cost, start = min((before[start][0] + edits[start], start) for start in range(stop + 1))
            label = list(words[start:stop]) if edits[start] <= _MAX_DISAGREEMENT * len(hypothesis) else []
            choices = [(cost, [*before[start][1], label])]
            choices += [(best[-1][0] + _SKIP * len(letters[stop - 1]), best[-1][1])] if stop else []
            best.append(min(choices))
    return best[-1][1]


def _decompose(words: Sequence[str]) -> str:
    return unicodedata.normalize("NFD", "".join(words))


def _pack_windows(clips: Sequence[Example]) -> Iterator[list[np.ndarray]]:
    window: list[np.ndarray] = []
    for clip in clips:
        samples = np.concatenate([clip.samples(), _GAP])
        if window and sum(map(len, window)) + len(samples) > _WINDOW_S * SAMPLE_RATE:
            yield window
            window = []
        window.append(samples)
    if window:
        yield window
