"""How often words outside a domain are taken for a command, on real speech.

    python benchmarks/verification.py DATA [PART]... [--model MODEL]

`orders` takes six values out of the coffee domain and runs the dev orders. `--model` is a model of that reduced domain,
such as a distilled one; `--write-domain FILE` writes the domain. `words` runs single words of the dev calls.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import is_right, rate
from digit_clips import DIGITS, cut_digit_clips

import entendre
from entendre.audio import SAMPLE_RATE
from entendre.audio.noise import add_noise
from entendre.audio.read import read_audio
from entendre.build import build
from entendre.corpus import read_rows

LEFT_OUT = ("americano", "iced mocha", "twelve ounce", "dark roast", "triple shot", "house coffee")


def reduce_domain(data):
    lines = (data / "en-coffee/coffee_maker.yaml").read_text(encoding="utf-8").splitlines(keepends=True)
    return "".join(line for line in lines if line.strip(' -"\n') not in LEFT_OUT)


def build_model(domain_text, directory):
    (directory / "domain.yaml").write_text(domain_text, encoding="utf-8")
    build(directory / "domain.yaml", directory / "model")
    return entendre.load(directory / "model")


def orders(data, directory, arguments):
    model = entendre.load(arguments.model) if arguments.model else build_model(reduce_domain(data), directory)
    rows, noise = list(read_rows(data / "en-coffee/dev.jsonl")), read_audio(data / "en-coffee/kitchen-noise.flac")
    rows = rows[1::2] if arguments.model else rows  # a student's calibration was fitted on the others
    is_unlisted = np.array([any(slot.value in LEFT_OUT for slot in row.slots) for row in rows])
    outcomes = []
    for snr_db in (None, 12, 6):
        for seed, row in enumerate(rows):
            clip = read_audio(row.audio)
            samples = clip if snr_db is None else add_noise(clip, noise, snr_db, np.random.default_rng(seed))
            result = model.understand(samples, SAMPLE_RATE)
            nearest = result if result.intent else model.understand(samples, SAMPLE_RATE, threshold=0)
            outcomes.append((is_right(row, nearest), result.intent is not None, nearest.confidence))
        right, accepted, _ = np.array(outcomes[-len(rows) :]).T
        label = "clean" if snr_db is None else f"{snr_db} dB"
        rate(f"{label}, listed orders right", (right * accepted)[~is_unlisted].astype(bool).tolist())
        rate(f"{label}, unlisted orders accepted", accepted[is_unlisted].astype(bool).tolist())
    right, _, confidence = np.array(outcomes).T
    differences = confidence[right == 1][:, None] - confidence[right == 0]
    print(f"ROC area of right against wrong: {100 * np.mean((differences > 0) + (differences == 0) / 2):.1f}")
    for low, high in ((0, 0.2), (0.2, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1.01)):
        if (in_bin := (low <= confidence) & (confidence < high)).any():
            rate(f"right, at a mean confidence of {confidence[in_bin].mean():.2f}", right[in_bin].astype(bool).tolist())


def words(data, directory, arguments):
    domain = 'intents: {Answer: {data: [{sentences: ["{word}"]}]}}\nlists: {word: {values: [any]}}'
    model, manifest = build_model(domain, directory), data / "en-bank/dev-turns.jsonl"
    turns = [row for row in read_rows(manifest) if len(row.text.split()) == 1 and row.text not in ("um", "uhm", "mhm")]
    sources = {
        "digits": cut_digit_clips(model, manifest, 200),
        "one-word turns": [(row.text, read_audio(row.audio, row.start, row.stop)) for row in turns],
    }
    for source, clips in sources.items():
        vocabulary = DIGITS if source == "digits" else sorted({text for text, _ in clips})
        whole, *halves = (
            model.customised(lists={"word": own}) for own in (vocabulary, vocabulary[::2], vocabulary[1::2])
        )
        results = [whole.understand(samples, SAMPLE_RATE) for _, samples in clips]
        rate(
            f"{source}, right",
            [[slot.value for slot in own.slots] == [text] for own, (text, _) in zip(results, clips, strict=True)],
        )
        results = [halves[1 - vocabulary.index(text) % 2].understand(samples, SAMPLE_RATE) for text, samples in clips]
        rate(f"{source}, accepted by the other half of the list", [own.intent is not None for own in results])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (orders, words)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--model", type=Path)
    parser.add_argument("--write-domain", type=Path)
    arguments = parser.parse_args()
    if arguments.write_domain:
        arguments.write_domain.write_text(reduce_domain(arguments.data), encoding="utf-8")
    for name in () if arguments.write_domain else arguments.parts or parts:
        with tempfile.TemporaryDirectory() as directory:
            parts[name](arguments.data, Path(directory), arguments)
