"""From audio files to a model folder, on a synthetic language whose phones are bands of noise with known times."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from scipy.signal import butter, sosfilt

from entendre.acoustic.hmm.system import HmmSystem
from entendre.acoustic.hmm.tree import BOUNDARY, RESERVED_PHONES, STEPS
from entendre.automaton import MAIN, phrases
from entendre.errors import InputError
from entendre.model.model import Model
from entendre.search.decoder import Decoder
from entendre.training.hmm.phone_map import borrowed_states, default_phone_map
from entendre.training.hmm.trainer import HmmTrainer
from entendre.training.options import TrainOptions
from entendre.training.train import Sources, train
from entendre.training.trainer import Example

HERTZ = {"AA": 500, "IY": 1100, "K": 2200, "S": 4400}
LEXICON = {"ka": "K AA", "see": "S IY", "ask": "AA S K", "eke": "IY K"}


def say(words, rng, pitch=1.0):
    """Samples, and each phone with its first and last frame."""
    pieces, spans = [np.zeros(3200)], []
    for word in words:
        for phone in LEXICON[word].split():
            start, frames = sum(map(len, pieces)) // 160, int(rng.integers(8, 14))
            band = butter(2, HERTZ[phone] * pitch * np.array([0.8, 1.2]), "band", fs=16000, output="sos")
            pieces.append(0.3 * sosfilt(band, rng.standard_normal(160 * frames)))
            spans.append((phone, start, start + frames))
        pieces.append(np.zeros(160 * rng.integers(8, 20)))
    samples = np.concatenate(pieces)
    return (samples + rng.normal(0, 0.002, len(samples))).astype(np.float32), spans


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hmm")
    (folder / "words.dic").write_text("".join(f"{word.upper()} {phones}\n" for word, phones in LEXICON.items()))
    return folder


@pytest.fixture(scope="module")
def examples(folder):
    rng, examples = np.random.default_rng(0), []
    for index in range(48):
        words, path = tuple(rng.choice(list(LEXICON), 3).tolist()), folder / f"{index}.wav"
        soundfile.write(path, say(words, rng, 0.9 + index % 6 / 25)[0], 16000)
        examples.append(
            Example(path, speaker=f"s{index % 6}", tokens=words, source_location=f"train.jsonl:{index + 1}")
        )
    return examples


@pytest.fixture(scope="module")
def options(folder):
    return TrainOptions(language="xx", acoustic="hmm", lexicon=folder / "words.dic", mlp=False, order=1)


@pytest.fixture(scope="module")
def model(folder, examples, options):
    rows = [{"audio": each.audio.name, "speaker": each.speaker, "text": " ".join(each.words)} for each in examples]
    (folder / "train.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    train(Sources([folder / "train.jsonl"]), folder / "model", options.model_copy(update={"mlp": True, "epochs": 5}))
    return Model(folder / "model")


def aligned(units, scores, words):
    return units.phone_spans(Decoder(units, 0.01, phrases(MAIN, [words])).find_paths(scores)[0].frame_units)


@pytest.mark.parametrize("mlp_share", [0, 0.5, 1])
def test_mixtures_mlp_and_both_recognise_a_new_speaker(model, tmp_path, mlp_share):
    copy = shutil.copytree(model.directory, tmp_path / "model")
    settings = model.settings.model_dump(mode="json")
    settings["acoustic"]["mlp_share"] = mlp_share
    (copy / "model.json").write_text(json.dumps(settings))
    words = ["see", "ask", "ask", "ka", "eke"]
    assert Model(copy).understand(say(words, np.random.default_rng(1), 1.03)[0], 16000).text.split() == words


def test_the_unconstrained_hypothesis_is_the_phones_between_pauses(model):
    samples, _ = say(["ask", "see", "eke"], np.random.default_rng(4))
    assert model.understand(samples, 16000).asr_text == "AA-S-K S-IY IY-K"


def test_phone_times_are_those_planted(model):
    words = ["eke", "ask", "see"]
    samples, spans = say(words, np.random.default_rng(2))
    found = aligned(model.acoustic.units, model.acoustic.compute_log_probs(samples), words)
    assert [span[0] for span in found] == [span[0] for span in spans]
    np.testing.assert_allclose([span[1:] for span in found], [span[1:] for span in spans], atol=4)


def test_adaptation_fits_an_unusual_voice_and_waits_for_enough_speech(model):
    rng = np.random.default_rng(3)
    clips = [say(list(LEXICON), rng, 1.2)[0] for _ in range(6)]

    def best_path(scores):
        return Decoder(model.acoustic.units, 0.01, phrases(MAIN, [list(LEXICON)])).find_paths(scores)[0]

    def margin(acoustic):
        scores = acoustic.compute_log_probs(clips[0])
        return best_path(scores).acoustic_score - scores.mean(axis=1).sum()

    assert margin(model.acoustic.adapted(clips[1:], lambda scores: best_path(scores).frame_units)) > margin(
        model.acoustic
    )
    assert model.acoustic.adapted([clips[0][:8000]], lambda scores: scores.argmax(axis=1)) is model.acoustic
    assert model.acoustic.adapted(clips, lambda scores: np.zeros(0, int)) is model.acoustic


@pytest.mark.parametrize("samples", [0, 100, 16000])
def test_digital_silence_has_finite_scores_and_no_words(model, samples):
    scores = model.acoustic.compute_log_probs(np.zeros(samples, np.float32))
    assert np.isfinite(scores).all()
    assert not model.decoder.decode(scores).words


def test_a_damaged_model_is_named(model, tmp_path):
    numbers = shutil.copytree(model.directory, tmp_path / "model") / "hmm.safetensors"
    numbers.write_bytes(bytes(numbers.stat().st_size))
    with pytest.raises(InputError, match=r"hmm\.safetensors: missing, half-written or damaged"):
        Model(numbers.parent)


def test_bad_examples_are_counted_and_training_goes_on(examples, options, tmp_path, caplog):
    soundfile.write(tmp_path / "zeros.wav", np.zeros(16000), 16000)
    (tmp_path / "more.dic").write_text(options.lexicon.read_text() + "sash S AA SH\n")
    bad = [
        replace(examples[0], tokens=("zorblatt", "ka", "zorblatt", "quux"), source_location="bad:1"),
        replace(examples[0], tokens=("ask",) * 100, source_location="bad:2"),
        Example(tmp_path / "zeros.wav", tokens=("ka",), source_location="bad:3"),
    ]
    trainer = HmmTrainer(options.model_copy(update={"lexicon": tmp_path / "more.dic"}))
    losses = [epoch.loss for epoch in trainer.fit([*examples[:9], *bad], [])]
    for expected in ("zorblatt (2), quux (1)", "transcripts (bad:2)", "1 of 12 utterances", "digital silence", ": SH"):
        assert expected in caplog.text
    assert np.isfinite(losses).all()
    assert losses[-1] < losses[0]
    assert all(np.isfinite(scores).all() for scores in trainer.scores(bad))
    assert trainer.units.spell("sash")
    with pytest.raises(InputError, match=r"no transcribed speech is left.*zorblatt \(2\)"):
        trainer.fit(bad, [])


def test_spelling_units_go_on_from_a_snapshot_and_take_in_new_letters(examples, tmp_path):
    options = TrainOptions(language="xx", acoustic="hmm", mlp=False)
    first, second = HmmTrainer(options), HmmTrainer(options)
    first.fit([replace(each, speaker=None) for each in examples if "ka" in each.words and "ask" not in each.words], [])
    first.snapshot(tmp_path)
    second.restore(tmp_path)
    np.testing.assert_array_equal(next(first.scores(examples)), next(second.scores(examples)))
    second.fit([*examples[1:9], replace(examples[0], tokens=("kaz",))], [], noisy=True)
    assert second.units.phone_of(second.units.topology.pieces.index(second.units.spell("z")[0][0])) == "z"


def test_a_new_language_starts_from_another_through_a_phone_map(model, examples, options, tmp_path):
    lexicon, phone_map = tmp_path / "new.dic", tmp_path / "map.txt"
    lexicon.write_text("".join(f"{word} {phones.lower()}\n" for word, phones in LEXICON.items()))
    options = options.model_copy(update={"lexicon": lexicon, "base": str(model.directory)})
    with pytest.raises(InputError, match=r"lacks 4 of the phones \(aa iy k s\).*--phone-map"):
        HmmTrainer(options).fit(examples[:4], [])
    options = options.model_copy(update={"phone_map": phone_map})
    phone_map.write_text("aa AA\niy EE\n")
    with pytest.raises(InputError, match=r"map.txt: the base model has no phone 'EE'; its phones are AA IY K S"):
        HmmTrainer(options)
    phone_map.write_text("aa AA\niy IY\nk K\ns S\n")
    borrowed = HmmTrainer(options).fit(examples[:12], [])
    flat = HmmTrainer(options.model_copy(update={"base": None, "phone_map": None})).fit(examples[:12], [])
    assert borrowed[0].loss < flat[0].loss


def test_a_korean_half_syllable_borrows_states_along_its_english_phones(model):
    base = HmmSystem.load(model.directory, model.settings.acoustic)
    phones = [*RESERVED_PHONES, "s", "ak"]
    contexts = np.array([(BOUNDARY, 4, 5), (4, 5, BOUNDARY)])
    states = borrowed_states(base, phones, contexts, default_phone_map("half-syllables", phones, base))
    assert [base.units.phone_of(state) for state in states] == ["S"] * STEPS + ["AA", "K", "K"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"units": "letters"}, "give one of them"),
        ({"lexicon": None, "units": "half-syllables"}, "follows the Korean rules"),
        ({"phone_map": "map.txt"}, "needs --base"),
        ({"base": "openai/whisper-tiny"}, "not a model folder"),
    ],
)
def test_options_that_cannot_work_are_refused(options, changes, message):
    with pytest.raises(InputError, match=message):
        HmmTrainer(options.model_copy(update=changes))
