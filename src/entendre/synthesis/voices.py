"""The voices that this machine has, and how each program is driven."""

import io
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import numpy as np
import soundfile

from entendre.errors import EntendreError
from entendre.runtime.hub import PINNED_REVISIONS
from entendre.text.locale import base_language

Speak = Callable[[str], tuple[np.ndarray, int]]  # a line of text to samples and their rate

_PIPER_REPOSITORY = "rhasspy/piper-voices"
_PIPER_VOICES = {"en": ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")}
_ESPEAK_VARIANTS = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "f5", "klatt", "klatt2", "Annie", "linda")


class Voice(Protocol):
    @property
    def cost(self) -> int:
        """How much computing it takes, relative to the other voices of its program."""

    def started(self, rng: np.random.Generator) -> AbstractContextManager[Speak]:
        """Get ready to speak, and clean up afterwards."""


def piper_voices(language: str) -> list[Voice]:
    """Neural voices, downloaded on first use. None unless piper is installed."""
    names = _PIPER_VOICES.get(base_language(language), ()) if find_spec("piper") else ()
    return [PiperVoice(name) for name in names]


def espeak_voices(language: str) -> list[Voice]:
    """Formant voices, one for each accent: robotic, but many times faster. None unless espeak-ng is installed."""
    if not shutil.which("espeak-ng"):
        return []
    listing = _run_espeak([f"--voices={base_language(language) or '?'}"]).decode()
    files = [line.split()[4] for line in listing.splitlines()[1:]]
    return [EspeakVoice(file) for file in files if not file.startswith(("mb/", "!v/"))]  # mb/ needs MBROLA


@dataclass(frozen=True)
class PiperVoice:
    """One process holds the network and answers each line with the name of a WAV file."""

    name: str
    revision: str = PINNED_REVISIONS[_PIPER_REPOSITORY]  # in `repr`, which keys the cache of synthetic speech

    @property
    def cost(self) -> int:
        return 4 if self.name.endswith("-high") else 1

    @contextmanager
    def started(self, rng: np.random.Generator) -> Iterator[Speak]:
        command = [
            sys.executable,
            "-P",
            "-X",
            "utf8",
            "-m",
            "piper",
            "--model",
            str(self._download_model()),
            "--output-dir",
        ]
        with (
            TemporaryDirectory() as directory,
            subprocess.Popen(
                [*command, directory], stdin=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
            ) as process,
        ):
            yield lambda line: self._synthesise_line(process, line, Path(directory))

    def _download_model(self) -> Path:
        from huggingface_hub import hf_hub_download

        locale, speaker, quality = self.name.split("-")
        file = f"{base_language(locale)}/{locale}/{speaker}/{quality}/{self.name}.onnx"
        hf_hub_download(_PIPER_REPOSITORY, f"{file}.json", revision=self.revision)
        return Path(hf_hub_download(_PIPER_REPOSITORY, file, revision=self.revision))

    def _synthesise_line(self, process: subprocess.Popen[str], line: str, directory: Path) -> tuple[np.ndarray, int]:
        assert process.stdin and process.stderr
        print(line, file=process.stdin, flush=True)
        message = "it was stopped"
        for message in process.stderr:
            if ":Wrote " in message:
                [file] = directory.iterdir()
                sound = soundfile.read(file, dtype="float32")
                file.unlink()
                return sound
        raise EntendreError(f"piper failed on {line[:60]!r} with the voice {self.name}: {message.strip()}")


@dataclass(frozen=True)
class EspeakVoice:
    """espeak-ng starts in milliseconds, so each line gets its own process, timbre, pitch and pace."""

    file: str
    cost: int = 1

    def started(self, rng: np.random.Generator) -> AbstractContextManager[Speak]:
        return nullcontext(lambda line: self._synthesise_line(line, rng))

    def _synthesise_line(self, line: str, rng: np.random.Generator) -> tuple[np.ndarray, int]:
        voice = ["-v", f"{self.file}+{rng.choice(_ESPEAK_VARIANTS)}"]
        prosody = ["-p", str(rng.integers(35, 66)), "-s", str(rng.integers(140, 181))]
        wave = _run_espeak([*voice, *prosody, "-b", "1", "--stdin", "--stdout"], f"{line}\n")
        return soundfile.read(io.BytesIO(wave), dtype="float32")


def _run_espeak(arguments: list[str], text: str = "") -> bytes:
    done = subprocess.run(["espeak-ng", *arguments], input=text.encode(), capture_output=True, check=False)
    if done.returncode:
        raise EntendreError(f"espeak-ng failed: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout
