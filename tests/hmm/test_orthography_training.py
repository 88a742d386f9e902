"""A model keeps its transcripts' spelling, on synthetic speech in which each letter is a band of noise."""

import json

import numpy as np
import soundfile
from scipy.signal import butter, sosfilt

import entendre
from entendre.build import build
from entendre.evaluate import evaluate
from entendre.training.options import TrainOptions
from entendre.training.train import Sources, train

FREQUENCIES_HZ = {"a": 400, "a:": 700, "s": 1200, "S": 2000, "?": 3200, "'": 5000}
WORDS = {"sa'": ["s", "a", "'"], "aSa:": ["a", "S", "a:"], "a:=s": ["a:", "s"], "?a": ["?", "a"]}


def synthesise_words(words, rng):
    pieces = [np.zeros(3200)]
    for word in words:
        for letter in WORDS[word]:
            band = butter(2, FREQUENCIES_HZ[letter] * np.array([0.85, 1.15]), "band", fs=16000, output="sos")
            pieces.append(0.3 * sosfilt(band, rng.standard_normal(160 * rng.integers(8, 14))))
        pieces.append(np.zeros(2000))
    samples = np.concatenate(pieces)
    return (samples + rng.normal(0, 0.002, len(samples))).astype(np.float32)


def test_trained_model_and_its_domains_use_the_transcripts_spelling(tmp_path):
    rng, manifest = np.random.default_rng(0), tmp_path / "train.jsonl"
    with manifest.open("w") as file:
        for index in range(19):
            words = rng.choice(list(WORDS), 4).tolist()
            soundfile.write(tmp_path / f"{index}.wav", synthesise_words(words, rng), 16000)
            print(json.dumps({"audio": f"{index}.wav", "text": " ".join(words) + " <long pause>"}), file=file)
    train(Sources([manifest]), tmp_path / "model", TrainOptions(language="qaa", acoustic="hmm", mlp=False))
    model = entendre.load(tmp_path / "model")
    assert set(FREQUENCIES_HZ) <= set(model.settings.acoustic.phones)
    assert evaluate(model, manifest).clean.get("word_error_rate") < 0.1

    (tmp_path / "a.yaml").write_text(
        'language: qaa\nintents:\n  Greet:\n    data:\n    - sentences: ["sa\' aSa: ?a"]\n'
    )
    build(tmp_path / "a.yaml", tmp_path / "domain", str(tmp_path / "model"))
    assert entendre.load(tmp_path / "domain").parse("sa' aSa: ?a").text == "sa' aSa: ?a"
