"""A human voice on the default base. The recordings are those of Debian's pocketsphinx-testdata."""

from pathlib import Path

import numpy as np
import pytest

import entendre
from entendre.audio.noise import add_noise
from entendre.audio.read import read_audio
from entendre.build import build
from entendre.convert.bases import ENGLISH
from entendre.convert.download import download
from entendre.errors import EntendreError
from entendre.evaluate import evaluate

RECORDINGS = Path("/usr/share/pocketsphinx/test/data/cards")
DOMAIN = """\
language: en
intents:
  Play: {data: [{sentences: ["{rank} of {suit}"]}]}
  Bid: {data: [{sentences: ["{rank}"]}]}
lists:
  rank: {range: {from: 2, to: 10}}
  suit: {values: [clubs, diamonds, hearts, spades]}
"""

pytestmark = pytest.mark.skipif(not RECORDINGS.is_dir(), reason="needs the Debian package pocketsphinx-testdata")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    try:
        download(ENGLISH)
    except EntendreError as error:  # 2.4 GB, which a mirror of the hub may not serve
        pytest.skip(str(error))
    directory = tmp_path_factory.mktemp("cards")
    (directory / "cards.yaml").write_text(DOMAIN)
    build(directory / "cards.yaml", directory / "model")
    return entendre.load(directory / "model")


def get_command(result):
    return result.intent, {slot.name: slot.value for slot in result.slots}


def test_three_commands_in_one_recording_are_understood(model):
    assert [get_command(result) for result in model.results(RECORDINGS / "005.wav")] == [
        ("Play", {"rank": 8, "suit": "spades"}),
        ("Play", {"rank": 4, "suit": "clubs"}),
        ("Play", {"rank": 7, "suit": "hearts"}),
    ]


def test_a_left_out_value_is_rejected_and_a_listed_one_is_accepted(model, tmp_path):
    rows = f"audio,intent,text\n{RECORDINGS}/001.wav,Play,<rank ten > of <suit clubs >\n"
    (tmp_path / "rows.csv").write_text(f"{rows}{RECORDINGS}/003.wav,Play,<rank seven > of <suit clubs >\n")
    evaluation = evaluate(model, tmp_path / "rows.csv", leave_out=["rank=7"])
    [point] = [point for point in evaluation.curves[None] if point.threshold == evaluation.threshold]
    assert (point.out_of_domain, point.in_domain) == (1, 1)
    assert (point.false_accepts, point.false_rejects, point.wrong_commands) == (0, 0, 0)


def test_a_rejection_names_the_unlisted_word(model):
    result = model.understand(RECORDINGS / "001.wav", lists={"suit": ["hearts", "cups"]})
    assert (result.intent, result.asr_text) == (None, "ten of clubs")
    assert "'clubs'" in result.rejection_reason and "'ten of cups'" in result.rejection_reason


def test_a_tightly_cut_word_is_understood(model):
    word = read_audio(RECORDINGS / "003.wav", 0.12, 0.56)  # "seven", with no silence on either side
    assert get_command(model.understand(word, 16_000)) == ("Bid", {"rank": 7})


def test_an_uncertain_command_in_noise_gets_a_denoised_second_pass(model, monkeypatch):
    noise_floors, compute_log_probs = [], model.acoustic.compute_log_probs

    def record_noise_floor(samples):
        noise_floors.append(samples[: len(samples) // 800 * 800].reshape(-1, 800).std(axis=1).min())
        return compute_log_probs(samples)

    monkeypatch.setattr(model.acoustic, "compute_log_probs", record_noise_floor)
    clip, expected = read_audio(RECORDINGS / "003.wav"), ("Play", {"rank": 7, "suit": "clubs"})
    assert get_command(model.understand(clip, 16_000)) == expected and len(noise_floors) == 1

    # Several noises, since int8 arithmetic, and so the confidence, differs between processors.
    second_pass_commands = []
    for seed in range(4):
        noise_floors.clear()
        noise = np.random.default_rng(seed).standard_normal(48_000).astype(np.float32)
        result = model.understand(add_noise(clip, noise, 6, np.random.default_rng(0)), 16_000)
        if len(noise_floors) == 2:
            assert noise_floors[1] < 0.7 * noise_floors[0]
            second_pass_commands.append(get_command(result))
    assert expected in second_pass_commands
