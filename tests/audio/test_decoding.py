"""Every second that a player plays is decoded at the player's time, and damage is reported with its time."""

import io
import subprocess

import numpy as np
import pytest
import soundfile
import soxr

from entendre import InputError
from entendre.audio.read import audio_duration, from_array, from_arrays, read_audio, read_channel_blocks
from entendre.errors import LimitError

RATE = 16_000
DURATION_S = 12
TIMES = np.arange(DURATION_S * RATE) / RATE
SWEEP = (0.4 * np.sin(2 * np.pi * (300 * TIMES + 100 * TIMES**2))).astype(np.float32)  # its frequency tells the time
ENCODINGS = {
    "a.wav": "",
    "a.flac": "",
    "a.aiff": "",
    "a.mp3": "-ar 44100",
    "telephone.mp3": "-ar 8000",
    "vbr.mp3": "-q:a 6",
    "no-xing.mp3": "-write_xing 0",
    "a.m4a": "-movflags +faststart -aac_coder fast",
    "a.aac": "-aac_coder fast",
    "a.ogg": "",
    "a.opus": "-compression_level 0",
    "a.webm": "-compression_level 0 -cluster_time_limit 500",
    "live.webm": "-compression_level 0 -live 1",
    "a.avi": "",
    "a.ts": "",
    "a.mts": "-f mpegts -mpegts_m2ts_mode 1 -c:a ac3 -ar 48000",
}


def run_ffmpeg(*arguments):
    return subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def sweeps(tmp_path_factory):
    """A directory with the sweep in each of ENCODINGS."""
    directory = tmp_path_factory.mktemp("sweeps")
    soundfile.write(directory / "source.wav", SWEEP, RATE)
    outputs = [argument for name, options in ENCODINGS.items() for argument in (*options.split(), directory / name)]
    run_ffmpeg("-i", directory / "source.wav", *outputs)
    return directory


def get_sweep_time(samples, time_s):
    """The time in the sweep of what `samples` hold at `time_s`."""
    window = samples[round(time_s * RATE) - 800 :][:1600] * np.hanning(1600)
    return (np.abs(np.fft.rfft(window, RATE)).argmax() - 300) / 200


def read_with_damage(content, *span):
    damage = []
    return read_audio(io.BytesIO(content), *span, on_damage=damage.append), damage


@pytest.mark.parametrize("name", ENCODINGS)
def test_a_valid_file_is_read_whole_and_a_seek_gives_the_same_samples(sweeps, name):
    samples = read_audio(sweeps / name)
    assert audio_duration(sweeps / name) == pytest.approx(len(samples) / RATE, abs=0.002)
    assert (len(samples) / RATE, get_sweep_time(samples, 11)) == pytest.approx((DURATION_S, 11), abs=0.15)
    part, expected = read_audio(sweeps / name, 8, 10), samples[8 * RATE : 10 * RATE]
    assert len(part) == len(expected)
    if name.endswith(".webm"):  # its timestamps are in milliseconds
        assert get_sweep_time(part, 1) == pytest.approx(9, abs=0.01)
    else:
        assert np.abs(part - expected)[400:-400].max() < 0.01


@pytest.mark.parametrize("name", ["telephone.mp3", "vbr.mp3"])
def test_mp3_samples_equal_those_of_a_one_shot_decode(sweeps, name):
    expected = soxr.resample(*soundfile.read(sweeps / name, dtype="float32"), RATE)
    assert np.abs(read_audio(sweeps / name) - expected).max() < 1e-4


@pytest.mark.parametrize(
    "names",
    [
        ("a.mp3", "a.mp3"),
        ("telephone.mp3", "vbr.mp3"),
        ("no-xing.mp3", "a.mp3"),
        ("a.wav", "a.wav"),
        ("a.opus", "a.opus"),
        ("a.webm", "a.webm"),
        ("a.ts", "a.ts"),
    ],
)
def test_concatenated_files_are_all_read(sweeps, names):
    id3v1_tag = b"TAG".ljust(128, b" ") * names[0].endswith(".mp3")
    content = b"".join((sweeps / name).read_bytes() + id3v1_tag for name in names)
    samples = read_audio(io.BytesIO(content))
    assert (len(samples) / RATE, get_sweep_time(samples, 20)) == pytest.approx((2 * DURATION_S, 8), abs=0.3)
    assert get_sweep_time(read_audio(io.BytesIO(content), 4, 6), 1) == pytest.approx(5, abs=0.1)


def test_the_sample_rate_and_channel_count_may_change_midway(sweeps, tmp_path):
    second = run_ffmpeg("-i", sweeps / "a.wav", "-t", 3, "-ar", 22_050, "-ac", 2, "-f", "adts", "-")
    samples = read_audio(io.BytesIO((sweeps / "a.aac").read_bytes() + second))
    assert (len(samples) / RATE, get_sweep_time(samples, 14)) == pytest.approx((15, 2), abs=0.2)


@pytest.mark.parametrize("stated_size", [0, 1000, 100_001, 0xFFFFFFFF])
def test_a_wav_header_with_a_wrong_length_loses_no_samples(sweeps, stated_size):
    content = bytearray((sweeps / "source.wav").read_bytes())
    content[4:8], content[40:44] = bytes(4), stated_size.to_bytes(4, "little")
    assert np.array_equal(read_audio(io.BytesIO(content)), read_audio(sweeps / "source.wav"))
    assert audio_duration(io.BytesIO(content)) == DURATION_S


@pytest.mark.parametrize("trailer", [b"LIST\x0c\0\0\0INFOISFT\0\0\0\0", b"TAG".ljust(128, b"x")])
def test_metadata_after_wav_samples_is_not_audio(sweeps, trailer):
    assert len(read_audio(io.BytesIO((sweeps / "source.wav").read_bytes() + trailer))) == len(SWEEP)


@pytest.mark.parametrize("name", ENCODINGS)
def test_truncation_is_reported_with_its_time(sweeps, name):
    content = (sweeps / name).read_bytes()
    content = content[: len(content) * 2 // 3 + 7]
    samples, (damage,) = read_with_damage(content)
    assert (damage.cause, damage.end) == ("truncated", pytest.approx(len(samples) / RATE, abs=0.001))
    assert get_sweep_time(samples, 5) == pytest.approx(5, abs=0.1)
    assert read_with_damage(content, 1, 3)[1] == []
    with pytest.raises(InputError, match="truncated at"):
        read_audio(io.BytesIO(content))


@pytest.mark.parametrize("name", ["a.mp3", "telephone.mp3", "a.m4a", "a.flac", "a.webm", "a.opus", "a.ts"])
@pytest.mark.parametrize("junk", [bytes(1500), np.random.default_rng(0).bytes(1500)], ids=["zeros", "random"])
def test_corrupt_bytes_cost_only_their_own_span(sweeps, name, junk):
    content = bytearray((sweeps / name).read_bytes())
    content[len(content) // 2 : len(content) // 2 + len(junk)] = junk
    samples, (damage,) = read_with_damage(content)
    assert damage.cause == "corrupt"
    assert 4.5 < damage.start < damage.end < 8.1
    assert [get_sweep_time(samples, time_s) for time_s in (4, 10)] == pytest.approx([4, 10], abs=0.1)


@pytest.mark.parametrize("name", ["gap.webm", "gap.m4a"])
def test_a_gap_in_the_timestamps_is_silence(sweeps, tmp_path, name):
    run_ffmpeg("-t", 4, "-i", sweeps / "a.wav", "-af", "asetpts='PTS+gte(T,2)*5/TB'", tmp_path / name)
    samples = read_audio(tmp_path / name)
    assert [get_sweep_time(samples, time_s) for time_s in (1, 8)] == pytest.approx([1, 3], abs=0.03)
    assert not samples[3 * RATE : 6 * RATE].any()
    assert get_sweep_time(read_audio(tmp_path / name, 6, 9), 2) == pytest.approx(3, abs=0.03)


def test_audio_that_starts_after_the_video_keeps_its_time(sweeps, tmp_path):
    video = ("-f", "lavfi", "-i", "color=size=16x16:rate=2:duration=5")
    run_ffmpeg(*video, "-itsoffset", 2, "-t", 3, "-i", sweeps / "a.wav", "-c:a", "flac", tmp_path / "a.mkv")
    assert get_sweep_time(read_audio(tmp_path / "a.mkv"), 3) == pytest.approx(1, abs=0.03)


def test_headerless_telephone_formats(sweeps, tmp_path):
    formats = {"ulaw": "mulaw", "alaw": "alaw", "gsm": "gsm", "sln": "s16le", "g722": "g722", "sln16": "s16le"}
    outputs = [
        ("-ar", RATE if suffix in ("g722", "sln16") else 8000, "-f", format_name, tmp_path / f"call.{suffix}")
        for suffix, format_name in formats.items()
    ]
    run_ffmpeg("-i", sweeps / "a.wav", *(argument for output in outputs for argument in output))
    for suffix in formats:
        assert get_sweep_time(read_audio(tmp_path / f"call.{suffix}", 6, 8), 1) == pytest.approx(7, abs=0.03), suffix


def test_an_inverted_channel_does_not_cancel():
    soundfile.write(file := io.BytesIO(), np.stack([SWEEP, -SWEEP], axis=1), RATE, format="WAV")
    assert np.abs(read_audio(file) - SWEEP).max() < 1e-4
    assert np.abs(from_array(np.stack([SWEEP, -SWEEP]), RATE) - SWEEP).max() < 1e-4


@pytest.mark.parametrize("sample_rate", [RATE, 44_100])
def test_a_dc_offset_is_removed_whatever_the_chunk_size(sample_rate):
    expected = from_array(SWEEP, sample_rate)
    samples = from_array(SWEEP + 0.5, sample_rate)
    assert np.abs(samples - expected).max() < 0.005
    for chunk_size in (333, 5000):
        chunks = np.split(SWEEP + 0.5, range(chunk_size, len(SWEEP), chunk_size))
        assert np.abs(np.concatenate(list(from_arrays(chunks, sample_rate))) - samples).max() < 1e-5


def test_an_iterator_may_refill_one_buffer():
    def refill_buffer(buffer):
        for chunk in SWEEP.reshape(-1, len(buffer)):
            buffer[:] = chunk
            yield buffer

    assert np.array_equal(np.concatenate(list(from_arrays(refill_buffer(np.zeros(800, np.float32)), RATE))), SWEEP)


@pytest.mark.parametrize("format_name", ["WAV", "OGG"])
def test_channels_are_read_up_to_the_limit(format_name):
    def encode(channel_count):
        soundfile.write(file := io.BytesIO(), np.tile(SWEEP[:4000, None], channel_count), RATE, format=format_name)
        return file

    assert np.concatenate(list(read_channel_blocks(encode(32))), axis=1).shape == (32, 4000)
    with pytest.raises(LimitError, match="has 33 channels; the limit is 32"):
        read_audio(encode(33))


def test_a_pipe_is_read(sweeps):
    with subprocess.Popen(["cat", sweeps / "a.m4a"], stdout=subprocess.PIPE) as process:
        assert len(read_audio(process.stdout)) == pytest.approx(len(SWEEP), abs=1024)


@pytest.mark.parametrize("name", ENCODINGS)
def test_a_mutated_file_gives_samples_or_an_input_error(sweeps, name):
    rng = np.random.default_rng(0)
    for _ in range(6):
        content = np.frombuffer((sweeps / name).read_bytes(), np.uint8)[: rng.integers(20, 9000)].copy()
        content[rng.integers(min(len(content), rng.choice([100, 9000])), size=4)] = rng.integers(256, size=4)
        try:
            assert np.isfinite(read_with_damage(content.tobytes())[0]).all()
        except InputError as error:
            assert str(error).startswith("audio: ")
