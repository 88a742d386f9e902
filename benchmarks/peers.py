"""faster-whisper, the peer that several benchmarks time."""

import os

from ctranslate2.converters import TransformersConverter
from faster_whisper import WhisperModel

from entendre.audio.read import read_audio
from entendre.convert.download import download
from entendre.io.files import get_cache_directory


def load_whisper(size):
    directory = get_cache_directory("peers") / f"whisper-{size}"
    if not directory.exists():
        converter = TransformersConverter(str(download(f"openai/whisper-{size}")), copy_files=["tokenizer.json"])
        converter.convert(str(directory), quantization="int8")
    return WhisperModel(str(directory), compute_type="int8", cpu_threads=len(os.sched_getaffinity(0)))


def faster_whisper(size="base", language="en"):
    """A function from an audio file to its transcript: int8, greedy, with no timestamps and no second try.

    Entendre reads the file, since faster-whisper's own reader fails with recent versions of av.
    """
    model = load_whisper(size)

    def transcribe(path):
        segments, _ = model.transcribe(read_audio(path), language, beam_size=1, temperature=0, without_timestamps=True)
        return "".join(segment.text for segment in segments)

    return transcribe
