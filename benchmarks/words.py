"""One-word commands in any language, from the list of the words alone.

    python benchmarks/words.py DATA/lt-words/dev.jsonl lt [--base NAME] [--limit N] [--fit]

Every second speaker is held out. Each clip is decoded twice: with every word in the domain, and with its own word
excluded, where any command is a false accept. With --fit, the other speakers' clips give the model's
`short_command_calibration` instead.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import yaml
from scipy.optimize import minimize

import entendre
from entendre.audio.read import read_audio
from entendre.build import build
from entendre.corpus import read_rows


def build_model(words, language, base, directory):
    intents, lists = {"Say": {"data": [{"sentences": ["{word}"]}]}}, {"word": {"values": words}}
    text = yaml.safe_dump({"language": language, "intents": intents, "lists": lists}, allow_unicode=True)
    domain = directory / "words.yaml"
    domain.write_text(text, encoding="utf-8")
    build(domain, directory / "model", base)
    return entendre.load(directory / "model")


def get_word(result):
    return result.slots[0].value if result.intent else None


def evaluate(model, models_without_word, rows):
    counts, cpu_s = Counter(), 0.0
    for row in rows:
        start_s = time.process_time()
        output = model.encode(read_audio(row.audio))
        word = get_word(model.pipeline.interpret(output).result)
        cpu_s += time.process_time() - start_s
        counts["right" if word == row.text else "another word" if word else "rejected"] += 1
        counts["accepted out of domain"] += bool(models_without_word[row.text].pipeline.interpret(output).result.intent)
    for name in ("right", "another word", "rejected", "accepted out of domain"):
        print(f"{name}: {counts[name]} of {len(rows)}, {counts[name] / len(rows):.1%}")
    print(f"CPU time: {cpu_s / len(rows):.2f} s for a clip")


def fit_calibration(model, models_without_word, rows):
    """Logistic regression on the log-probability of the best sentence, with and without the spoken word."""
    trials = []
    for row in rows:
        output = model.encode(read_audio(row.audio))
        for own in (model, models_without_word[row.text]):
            for sentence, log_prob in (output.find_short_sentences(own.decoder) or [])[:1]:
                trials.append((log_prob, 1 if get_word(own.parse(" ".join(sentence))) == row.text else -1))
    log_probs, signs = np.array(trials).T
    fit = minimize(lambda x: np.logaddexp(0, -signs * x[1] * (log_probs - x[0])).sum(), [-10.0, 1.0])
    print(f"short_command_calibration = {fit.x[0]:.1f}, {fit.x[1]:.2f}; from {len(trials)} trials")
    print(f"best sentence right: {np.sum(signs > 0)} of {len(rows)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("language")
    parser.add_argument("--base")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    rows = list(read_rows(arguments.manifest))
    words, held_out_speakers = {row.text for row in rows}, sorted({row.speaker for row in rows})[1::2]
    rows = [row for row in rows if (row.speaker in held_out_speakers) != arguments.fit][: arguments.limit]
    with tempfile.TemporaryDirectory() as directory:
        model = build_model(sorted(words), arguments.language, arguments.base, Path(directory))
        models_without_word = {word: model.customised(lists={"word": sorted(words - {word})}) for word in words}
        (fit_calibration if arguments.fit else evaluate)(model, models_without_word, rows)


if __name__ == "__main__":
    main()
