"""Real models for tests.

`tone_model` needs no download: its network hears each letter as a high tone, and `say(text)` writes text in those tones
over low-passed speech, which makes voice detection fire. `home_model` is wav2vec2. Both hold the demo's domain.
"""

import string
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
import soxr

import entendre
from entendre.acoustic.ctc import CtcSettings
from entendre.audio.read import read_audio
from entendre.audio.segment import trim_silence
from entendre.build import build
from entendre.model.directory import save_model
from entendre.model.settings import ModelSettings

DEMO = Path(entendre.__file__).with_name("demo")
LETTERS = f" '{string.ascii_lowercase}"
PITCHES = 2 * np.pi * (4800 + 100 * np.arange(len(LETTERS))) / 16_000
FRAME = 320


@pytest.fixture(scope="session")
def demo_folder():
    """home.yaml, and five synthetic clips (*.opus) of which the last is outside the domain."""
    return DEMO


@pytest.fixture(scope="session")
def say():
    """Text to 16 kHz samples for the tone models: 80 ms a letter, with 0.3 s of silence at each end."""
    speech = trim_silence(read_audio(DEMO / "1-lights.opus")).samples[4500:-4500]
    murmur = soxr.resample(soxr.resample(speech, 16_000, 8000), 8000, 16_000)

    def samples(text):
        time = np.arange(4 * FRAME)
        tones = np.concatenate([np.sin(PITCHES[LETTERS.index(letter)] * time) * (time < 2 * FRAME) for letter in text])
        return np.pad(0.05 * tones + np.resize(murmur, len(tones)), 4800).astype(np.float32)

    return samples


@pytest.fixture(scope="session")
def tone_base(tmp_path_factory):
    """The folder of a plain transcriber of `say`."""
    folder = tmp_path_factory.mktemp("tones")
    network = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["": 18]>
        tones (float[1, N] samples) => (float[1, T, {len(LETTERS) + 1}] scores)
        <int64[1] one = {{1}}, int64[6] blank_first = {{0, 1, 0, 0, 0, 0}}, float most = {{12}}, float blank = {{6}}> {{
            column = Unsqueeze(samples, one)
            real = Conv <strides = [{FRAME}]> (column, cosines)
            imaginary = Conv <strides = [{FRAME}]> (column, sines)
            real2 = Mul(real, real)
            imaginary2 = Mul(imaginary, imaginary)
            power = Add(real2, imaginary2)
            capped = Min(power, most)
            padded = Pad(capped, blank_first, blank)
            logits = Transpose <perm = [0, 2, 1]> (padded)
            scores = LogSoftmax <axis = -1> (logits)
        }}""")
    angles = PITCHES[:, None, None] * np.arange(FRAME)
    for name, wave in (("cosines", np.cos), ("sines", np.sin)):
        network.graph.initializer.append(onnx.numpy_helper.from_array((0.6 * wave(angles)).astype(np.float32), name))
    onnx.save(network, folder / "tones.onnx")
    acoustic = CtcSettings(networks=["tones.onnx"], frame_s=FRAME / 16_000, units=[None, *LETTERS], blank=0)
    save_model(folder / "base", ModelSettings(language="en", acoustic=acoustic), {"tones.onnx": folder / "tones.onnx"})
    return folder / "base"


@pytest.fixture(scope="session")
def tone_model(tone_base):
    """The folder of the demo's domain, for `say`."""
    build(DEMO / "home.yaml", tone_base.with_name("home"), str(tone_base))
    return tone_base.with_name("home")


@pytest.fixture(scope="session")
def home_model(tmp_path_factory):
    """The folder of the demo's domain on wav2vec2, for real and synthetic speech."""
    folder = tmp_path_factory.mktemp("wav2vec2") / "home"
    build(DEMO / "home.yaml", folder, "facebook/wav2vec2-base-960h")
    return folder


@pytest.fixture
def model_of(tone_base, tmp_path):
    """Build and load a tone model from the text of a domain file."""

    def built(domain, **options):
        (tmp_path / "domain.yaml").write_text(domain, encoding="utf-8")
        build(tmp_path / "domain.yaml", tmp_path / "model", str(tone_base), **options)
        return entendre.load(tmp_path / "model")

    return built


@pytest.fixture(scope="session")
def run_entendre():
    """Run the command in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "entendre", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run
