"""The speech that the student hears: synthetic, kept in the user's cache for a second run, and then augmented."""

import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from entendre.audio import SAMPLE_RATE
from entendre.audio.augment import Augmenter
from entendre.audio.read import audio_duration
from entendre.distill.sentences import Writer
from entendre.io.files import get_cache_directory
from entendre.io.outputs import write_atomically
from entendre.runtime.progress import track
from entendre.synthesis import Voice, espeak_voices, piper_voices, synthesise
from entendre.text.locale import get_locale
from entendre.text.tags import Token
from entendre.training.digests import digest
from entendre.training.trainer import Example

_COMMAND_SHARE, _NEAR_SHARE, _OUTSIDE_SHARE = 0.35, 0.35, 0.3
_MOST_COPIES = 60  # past this, a few recordings would be learned by heart

_log = logging.getLogger(__name__)


class Source(NamedTuple):
    examples: Sequence[Example]
    share: float  # of the training time, relative to the other sources


class Script(NamedTuple):
    """What one program's voices are given to say."""

    voices: list[Voice]
    commands: int
    near_misses: int
    outside: int
    share: float


def scripts_for(language: str) -> list[Script]:
    """espeak-ng says much, in many timbres, for next to nothing; piper says less, and sounds like a person."""
    scripts = (
        Script(espeak_voices(language), 1000, 1000, 1200, 0.25),
        Script(piper_voices(language), 350, 200, 150, 0.35),
    )
    return [script for script in scripts if script.voices]


def synthetic_sources(writer: Writer, scripts: Sequence[Script], language: str) -> Iterator[Source]:
    """Commands, near misses and outside speech from each program. The first and fastest one covers the whole domain."""
    for script in scripts:
        commands = writer.commands(script.commands, cover=script is scripts[0])
        for sentences, share in (
            (writer.with_fillers(commands), _COMMAND_SHARE),
            (writer.near_misses(commands[: script.near_misses], get_locale(language).negations), _NEAR_SHARE),
            (writer.outside(script.outside), _OUTSIDE_SHARE),
        ):
            yield Source(spoken(sentences, language, script.voices), script.share * share)


def spoken(sentences: Sequence[Sequence[Token]], language: str, voices: Sequence[Voice]) -> list[Example]:
    """An example for each sentence. A slow voice gets fewer turns."""
    texts = [" ".join(token for token in tokens if isinstance(token, str)) for tokens in sentences]
    slowest = max(voice.cost for voice in voices)
    turns = [voice for turn in range(slowest) for voice in voices if turn % voice.cost == 0]
    folder = get_cache_directory("speech") / digest(texts, language, repr(voices))
    if texts and not folder.exists():
        _log.info("Synthesising %s sentences", f"{len(texts):,}")
        with write_atomically(folder) as draft:
            draft.mkdir()
            for index, clip in enumerate(track(synthesise(texts, language, voices=turns), "Speaking", len(texts))):
                _write(_file(draft, index), clip.clip(-1, 1))
    return [Example(_file(folder, index), tokens=learnable(tokens)) for index, tokens in enumerate(sentences)]


def learnable(tokens: Iterable[Token]) -> tuple[Token, ...]:
    """Words, tags and the intent. The other marks are silent, and the search puts them in."""
    return tuple(token for token in tokens if isinstance(token, str) or token.kind in ("open", "close", "intent"))


def augmented(
    sources: Sequence[Source], hours: float, noises: Sequence[np.ndarray], folder: Path, seed: int
) -> list[Example]:
    """Write about `hours` of altered copies into `folder`."""
    sources = [source for source in sources if source.examples]
    rng = np.random.default_rng(seed)
    talkers = [examples[index].samples() for examples, _ in sources for index in rng.integers(len(examples), size=20)]
    augment = Augmenter(talkers, noises)
    seconds = 3600 * hours / sum(share for _, share in sources)
    jobs = [job for examples, share in sources for job in _copies(examples, share * seconds, rng)]
    _log.info("Making %s augmented copies", f"{sum(count for _, count in jobs):,}")
    copies: list[Example] = []
    for example, count in track(jobs, "Augmenting"):
        samples = example.samples()
        for _ in range(count):
            file = folder / f"{len(copies)}.wav"
            _write(file, augment(samples, rng))
            copies.append(Example(file, tokens=example.tokens))
    return copies


def _copies(examples: Sequence[Example], seconds: float, rng: np.random.Generator) -> list[tuple[Example, int]]:
    """How often each example comes, for `seconds` in all: at least once, so that every value is heard."""
    whole = sum((example.end or audio_duration(example.audio)) - (example.start or 0) for example in examples)
    mean = np.clip(seconds / whole, 1, _MOST_COPIES)
    return [(example, int(mean + rng.random())) for example in examples]


def _write(file: Path, samples: np.ndarray) -> None:
    """Through memory, because libsndfile does not report a full disk."""
    soundfile.write(encoded := io.BytesIO(), samples, SAMPLE_RATE, format=file.suffix[1:])
    file.write_bytes(encoded.getbuffer())


def _file(folder: Path, index: int) -> Path:
    return folder / f"{index}.flac"
