"""The loop, around a trainer small enough to reason about: each letter is the mean of the frames labelled with it."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from entendre.acoustic.ctc import CtcUnits
from entendre.errors import InputError
from entendre.lm import estimate
from entendre.records import Result, Word
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.training.options import TrainOptions
from entendre.training.self_training import SelfTrainingOptions, check_teacher, self_train
from entendre.training.self_training.pseudo_labels import filter_pseudo_labels, generate_pseudo_labels
from entendre.training.self_training.ranking import rank
from entendre.training.self_training.teacher import assign_words_to_clips
from entendre.training.trainer import Example

LETTERS = " abcdeω"
WORDS = ["bad", "cab", "deω", "ace", "ωed", "bec"]
LM = estimate([WORDS, WORDS[::-1]], 1)
_rng = np.random.default_rng(0)
TRUE_MEANS = _rng.normal(size=(len(LETTERS), 40)) * 0.55
FRAMES: dict[Path, np.ndarray] = {}


def clips(name, count, transcribed=True):
    made = []
    for number in range(count):
        path = Path(f"{name}{number}")
        words = random.Random(str(path)).sample(WORDS, 6 if name == "train" else 4)
        means = TRUE_MEANS[[LETTERS.index(letter) for letter in " ".join(words)]]
        FRAMES[path] = _rng.normal(means * (name != "noise"), 0.3 if name == "noise" else 1)
        made.append(Example(path, tokens=tuple(words) if transcribed else ()))
    return made


TRAIN, DEV, RAW, NOISE = clips("train", 1), clips("dev", 60), clips("raw", 80, False), clips("noise", 300, False)


class NearestMean:
    units, frame_s = CtcUnits([None, *LETTERS], blank=0), 0.1

    def __init__(self):
        self.taught = []
        self.fit(TRAIN, DEV)

    def fit(self, examples, dev, *, noisy=False):
        if noisy:
            self.taught.append({example.audio for example in examples} - {example.audio for example in TRAIN})
        usable = [example for example in set(examples) if len(" ".join(example.words)) == len(FRAMES[example.audio])]
        frames = np.concatenate([FRAMES[example.audio] for example in usable])
        letters = np.array([letter for example in usable for letter in " ".join(example.words)])
        self.means = np.array([frames[letters == letter].mean(axis=0) for letter in LETTERS])
        return []

    def scores(self, examples):
        for example in examples:
            logits = -((FRAMES[example.audio][:, None] - self.means) ** 2).sum(axis=2) / 2
            letters = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
            yield np.pad(letters, ((0, 0), (1, 0)), constant_values=-30).astype(np.float32)

    def snapshot(self, folder):
        np.save(folder / "means.npy", self.means)

    def restore(self, folder):
        self.means = np.load(folder / "means.npy")


def run(trainer, folder, raw=RAW, labelling_lm=None, **options):
    chosen = SelfTrainingOptions(**options)
    return self_train(
        trainer, TRAIN, DEV, raw, lm=LM, labelling_lm=labelling_lm, language="xx", options=chosen, folder=folder
    )


@pytest.mark.parametrize("labelling_lm", [None, estimate([WORDS, WORDS[::-1]], 3, characters=True)])
def test_raw_audio_brings_the_model_nearer_the_truth(tmp_path, labelling_lm):
    trainer = NearestMean()
    before = np.abs(trainer.means - TRUE_MEANS).mean()
    outcome = run(trainer, tmp_path, labelling_lm=labelling_lm)
    assert np.abs(trainer.means - TRUE_MEANS).mean() < before / 2
    removed, low, high = outcome.errors_removed()
    assert 0 < low <= removed <= high
    assert "helped" in outcome.summary()
    assert len(outcome.build_chart().points) == len(outcome.rounds)


def test_growing_batches_double_up_to_all_the_audio(tmp_path):
    assert [round.offered for round in run(NearestMean(), tmp_path, schedule="growing", rounds=3).rounds] == [
        0,
        20,
        40,
        80,
    ]


def test_a_round_that_does_harm_is_undone_and_ends_the_run(tmp_path):
    class Spoiled(NearestMean):
        def fit(self, examples, dev, *, noisy=False):
            super().fit(examples, dev, noisy=noisy)
            self.means = self.means[::-1] if noisy else self.means

    trainer = Spoiled()
    before = trainer.means
    outcome = run(trainer, tmp_path, rounds=5)
    assert (outcome.best, len(outcome.rounds)) == (0, 2)
    assert np.array_equal(trainer.means, before)
    assert "did not help" in outcome.summary()


def test_noise_is_kept_out_even_when_most_of_the_raw_audio_is_noise(tmp_path):
    trainer = NearestMean()
    run(trainer, tmp_path, RAW + NOISE, rounds=1)
    [taught] = trainer.taught
    assert len(taught & {clip.audio for clip in RAW}) > 0.7 * len(RAW)
    assert len(taught & {clip.audio for clip in NOISE}) < 0.2 * len(NOISE)


def test_clear_speech_in_another_language_is_kept_out():
    lm = estimate([WORDS, WORDS[::-1]], 3, characters=True)
    decoder = Decoder(NearestMean.units, 0.1, lm=lm)

    def drafts(*texts):
        scores = (np.where(np.eye(8)[[1 + LETTERS.index(letter) for letter in text]], 0, -30.0) for text in texts)
        return generate_pseudo_labels(decoder, [Example(Path(text)) for text in texts], scores)

    kept = filter_pseudo_labels(drafts("cab deω ace", "ωca edb aωd"), drafts("bad cab deω", "ace bad bec"), keep=0.9)
    assert [example.words for example in kept] == [["cab", "deω", "ace"]]


def test_a_killed_run_goes_on_where_it_stopped(tmp_path):
    class Killed(NearestMean):
        def fit(self, examples, dev, *, noisy=False):
            if self.taught:
                raise KeyboardInterrupt
            super().fit(examples, dev, noisy=noisy)

    with pytest.raises(KeyboardInterrupt):
        run(Killed(), tmp_path / "a", schedule="growing", rounds=3)
    resumed = NearestMean()
    assert run(resumed, tmp_path / "a", schedule="growing", rounds=3) == run(
        NearestMean(), tmp_path / "b", schedule="growing", rounds=3
    )
    assert len(resumed.taught) == 2


@pytest.mark.parametrize("changed", ["nothing", "weights", "train_options", "lm"])
def test_a_journal_is_resumed_only_by_an_identical_run(tmp_path, changed):
    def count_fits(changed):
        trainer = NearestMean()
        trainer.means += 0.01 * (changed == "weights")
        self_train(
            trainer,
            TRAIN,
            DEV,
            RAW,
            lm=estimate([WORDS, WORDS[: 2 if changed == "lm" else 3]], 1),
            search=SearchOptions(),
            language="xx",
            options=SelfTrainingOptions(rounds=1),
            train_options=TrainOptions(language="xx", epochs=2 if changed == "train_options" else 1),
            folder=tmp_path,
        )
        return len(trainer.taught)

    assert count_fits("nothing") == 1
    assert count_fits(changed) == (changed != "nothing")


def test_dev_clips_are_never_learned_from(tmp_path):
    with pytest.raises(InputError, match="nothing new"):
        run(NearestMean(), tmp_path, [replace(clip, tokens=()) for clip in DEV])


def test_a_teachers_window_is_shared_among_its_clips():
    teacher = ["good", "morning", "all", "thanks", "for", "watching", "take", "a", "seat"]
    drafts = [["god", "mornin", "al"], ["zzz", "uh"], ["taik", "a", "seet"]]
    assert assign_words_to_clips(teacher, drafts) == [["good", "morning", "all"], [], ["take", "a", "seat"]]


def test_a_teacher_must_be_whisper_and_know_the_language(tmp_path):
    with pytest.raises(InputError, match="must be a Whisper model"):
        check_teacher(str(tmp_path), "ko")
    (tmp_path / "generation_config.json").write_text('{"is_multilingual": true, "lang_to_id": {"<|ko|>": 1}}')
    assert check_teacher(str(tmp_path), "ko-KR") == tmp_path
    with pytest.raises(InputError, match="does not know"):
        check_teacher(str(tmp_path), "mdw")


def test_ranking_puts_doubt_first_and_repeats_and_silence_last():
    heard = [
        [],
        [Word("sure", 0, 1, 0.99)],
        [Word("what", 0, 1, 0.2)],
        [Word("what", 0, 1, 0.3)],
        [Word("else", 0, 1, 0.5)],
    ]
    assert [index for index, _ in rank([Result(words=tuple(words)) for words in heard])] == [2, 4, 3, 1, 0]
