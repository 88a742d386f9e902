import io
import signal
import subprocess

import numpy as np
import pytest
import soundfile

from entendre import InputError
from entendre.audio.denoise import denoised
from entendre.audio.noise import add_noise
from entendre.audio.read import from_array, read_audio
from entendre.audio.segment import MAX_SEGMENT_S, segment_speech


def tone(rate, hertz=440, seconds=1.0):
    return (0.5 * np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)).astype(np.float32)


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * 16_000 / len(samples)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.ogg", "a.opus", "a.mp3", "a.m4a", "a.webm"])
def test_ordinary_formats_in_stereo_at_any_rate(tmp_path, name):
    soundfile.write(tmp_path / "source.wav", np.stack([tone(48_000), tone(48_000, 1000) / 2], axis=1), 48_000)
    subprocess.run(["ffmpeg", "-v", "error", "-i", tmp_path / "source.wav", tmp_path / name], check=True)
    mixed, right = read_audio(tmp_path / name), read_audio(tmp_path / name, 0.25, 0.75, channel=1)
    assert (len(mixed), len(right)) == pytest.approx((16_000, 8000), rel=0.05)
    assert (pitch(mixed), pitch(right)) == pytest.approx((440, 1000), abs=3)


@pytest.mark.parametrize("format", ["flac", "wav"])
def test_a_file_that_was_written_to_a_pipe(tmp_path, format):
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=440:duration=1", "-f", format, "-"]
    assert pitch(read_audio(io.BytesIO(subprocess.check_output(command)))) == 440


def test_an_interruption_while_decoding_is_not_taken_for_the_end_of_the_file(tmp_path):
    soundfile.write(tmp_path / "a.flac", np.tile(tone(16_000), 1800), 16_000)
    earlier = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for milliseconds in (2, 5, 9):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_VIRTUAL, milliseconds / 1000)
                read_audio(tmp_path / "a.flac")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def test_telephone_sphere(tmp_path):
    soundfile.write(tmp_path / "a.sph", tone(8000), 8000, format="NIST", subtype="ULAW")
    assert pitch(read_audio(tmp_path / "a.sph")) == 440


def test_arrays_of_any_usual_kind():
    wave = tone(16_000)
    for samples in (
        (wave * 32768).astype(np.int16),
        np.stack([wave, wave]),
        np.stack([wave, wave], axis=1),
        list(wave),
    ):
        assert from_array(samples, 16_000) == pytest.approx(wave, abs=1e-4)


def encoded(samples, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, 16_000, **{"format": "WAV"} | options)
    return file.getvalue()


NOISE = np.random.default_rng(0).normal(0, 0.1, 80_000)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"just some words\n" * 50, "not an audio file"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.wav\n#EXT-X-ENDLIST\n", "not an audio file"),
        (encoded(NOISE)[:30_000], "truncated"),
        (encoded(NOISE, format="FLAC")[:30_000], "truncated"),
        (encoded(NOISE, format="OGG", subtype="OPUS")[:9000], "truncated"),
        (encoded(np.zeros(0)), "no audio"),
        (encoded(np.array([0, np.nan]), subtype="FLOAT"), "NaN"),
    ],
    ids=["empty", "text", "playlist", "cut wav", "cut flac", "cut opus", "no samples", "nan"],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(InputError, match=rf"bad\.wav: .*{cause}"):
        read_audio(tmp_path / "bad.wav")


def test_noise_is_added_at_the_stated_ratio():
    speech = tone(16_000, seconds=2048 * 8 / 16_000)
    added = add_noise(speech, tone(16_000, 3000, 3), 12, np.random.default_rng(0)) - speech
    assert 20 * np.log10(speech.std() / added.std()) == pytest.approx(12, abs=0.05)


def test_denoising_brings_noisy_speech_closer_and_leaves_clean_speech_alone(demo_folder):
    speech = read_audio(demo_folder / "1-lights.opus")
    noisy = add_noise(speech, NOISE, 6, np.random.default_rng(0))
    assert np.std(denoised(noisy) - speech) < 0.6 * np.std(noisy - speech)
    assert denoised(speech) is None


@pytest.mark.parametrize("block", [100, 512, 7777])
def test_bursts_do_not_depend_on_the_block_size(demo_folder, block):
    audio = np.tile(np.pad(read_audio(demo_folder / "1-lights.opus"), 16_000), 2)
    whole = [(burst.start, burst.end) for burst in segment_speech([audio])]
    assert len(whole) == 2
    assert [(b.start, b.end) for b in segment_speech(np.split(audio, range(block, len(audio), block)))] == whole


def test_speech_without_a_pause_is_cut_and_none_is_lost(demo_folder):
    audio = np.tile(read_audio(demo_folder / "1-lights.opus")[4000:-4000], 45)
    bursts = list(segment_speech([audio]))
    assert len(bursts) > 2
    assert all(burst.end - burst.start <= MAX_SEGMENT_S + 0.1 for burst in bursts)
    assert [burst.start for burst in bursts[1:]] == pytest.approx([burst.end for burst in bursts[:-1]])
