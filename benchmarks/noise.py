"""What each defence against noise is worth, on two domains and in two noises, and why the other errors remain.

    python benchmarks/noise.py DATA [--snr 6]

The second domain is AN4's dates and numbers. The second noise is the babble of six Korean speakers.
"""

import argparse
import tempfile
from collections import Counter
from functools import lru_cache
from pathlib import Path

import numpy as np
from common import heading, is_right, table_row
from scipy.stats import binomtest

import entendre
from entendre.audio import SAMPLE_RATE
from entendre.audio.noise import add_noise
from entendre.audio.read import read_audio
from entendre.audio.segment import SpeechSegment
from entendre.build import build
from entendre.corpus import read_rows
from entendre.io.files import get_cache_directory
from entendre.model.directory import get_acoustic_files, get_component_files, save_model
from entendre.search.options import GRAMMAR_SEARCH

DATES_AND_NUMBERS = """\
context:
  expressions:
    date:
      - "$month:month $pv.TwoDigitOrdinal:day (nineteen) $pv.TwoDigitInteger:year"
      - "$pv.TwoDigitInteger:month $pv.TwoDigitInteger:day (nineteen) $pv.TwoDigitInteger:year"
    number:
      - "enter $pv.TwoDigitInteger:first ($pv.TwoDigitInteger:second)"
      - "$digit:a $digit:b $digit:c $digit:d $digit:e ($digit:f $digit:g)"
  slots:
    month: [january, february, march, april, may, june, july, august, september, october, november, december]
    digit: [oh, zero, one, two, three, four, five, six, seven, eight, nine]
"""
VARIANTS = {
    "Neither": {"search": GRAMMAR_SEARCH, "second_look": False},
    "Blank penalty": {"second_look": False},
    "And second look": {},
}


def variants(domain, folder):
    """The default model comes last. All share one encoder, which hears each clip once."""
    build(domain, folder / "built")
    built, models = entendre.load(folder / "built"), []
    score = built.acoustic.score
    remembered = lru_cache(8)(lambda samples: score(np.frombuffer(samples, np.float32)))
    built.acoustic.score = lambda samples: remembered(samples.tobytes())
    for name, changes in VARIANTS.items():
        settings, files = built.settings.model_copy(update=changes), get_acoustic_files(built.directory, built.settings)
        save_model(folder / name, settings, files, get_component_files(built.directory, built.settings))
        models.append(entendre.load(folder / name))
        models[-1].acoustic.score = built.acoustic.score
    return models


def babble(data):
    by_speaker = {}
    for row in read_rows(data / "ko-talks/train.jsonl"):
        by_speaker.setdefault(row.speaker, []).append(row.audio)
    talks = [np.concatenate([read_audio(path) for path in paths[:25]]) for paths in list(by_speaker.values())[:6]]
    return np.sum([np.resize(talk / talk.std(), 60 * SAMPLE_RATE) for talk in talks], axis=0)


def understood(row, result):
    """AN4 has transcripts and no labels, so there the words must be right. "Oh" and "zero" are one digit."""
    if row.intent:
        return is_right(row, result)
    return bool(result.intent) and result.text.replace("zero", "oh") == row.text.replace("zero", "oh")


def cause(model, row, clip, result):
    if understood(row, model.understand(clip, SAMPLE_RATE, threshold=0)):
        return "read rightly, but rejected"
    if understood(row, model.pipeline.interpret(model.segment_decoder.frontend.encode(SpeechSegment(0, clip))).result):
        return "right without voice detection"
    return "misheard" if result.intent else "misheard, and rejected"


def compare(models, rows, noise, snr_db):
    """The errors of each variant, with the clips that it mends and spoils beside the one before; and the causes."""
    right, causes = [], Counter()
    for seed, row in enumerate(rows):
        clip = read_audio(row.audio)
        clip = clip if noise is None else add_noise(clip, noise, snr_db, np.random.default_rng(seed))
        results = [model.understand(clip, SAMPLE_RATE) for model in models]
        right.append([understood(row, result) for result in results])
        if not right[-1][-1]:
            causes[cause(models[-1], row, clip, results[-1])] += 1
    right = np.array(right)
    cells = [str((~right[:, 0]).sum())]
    for before, after in zip(right.T, right.T[1:], strict=False):
        mended, spoilt = int((after & ~before).sum()), int((before & ~after).sum())
        chance = binomtest(mended, mended + spoilt).pvalue if mended + spoilt else 1
        cells.append(f"{(~after).sum()} ({mended} mended, {spoilt} spoilt; p = {chance:.2g})")
    return *cells, "; ".join(f"{count} {name}" for name, count in causes.most_common())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--domains", nargs="+", default=["AN4", "Coffee"])
    parser.add_argument("--snr", type=float, default=6)
    arguments = parser.parse_args()
    coffee, an4 = arguments.data / "en-coffee", arguments.data / "en-an4"
    noises = {"None": None, "Kitchen": read_audio(coffee / "kitchen-noise.flac"), "Babble": babble(arguments.data)}
    heading("Domain", "Clips", "Noise", *VARIANTS, "Causes of what remains")
    with tempfile.TemporaryDirectory(dir=get_cache_directory()) as scratch:
        (numbers := Path(scratch, "numbers.yaml")).write_text(DATES_AND_NUMBERS)
        domains = {
            "AN4": (numbers, [an4 / "train.jsonl", an4 / "test.jsonl"]),
            "Coffee": (coffee / "coffee_maker.yaml", [coffee / "dev.jsonl"]),
        }
        for name in arguments.domains:
            domain, manifests = domains[name]
            models = variants(domain, Path(scratch))
            rows = [row for path in manifests for row in read_rows(path)]
            rows = [row for row in rows if row.intent or models[-1].parse(row.text).intent]
            for kind, noise in noises.items():
                table_row(name, len(rows), kind, *compare(models, rows, noise, arguments.snr))


if __name__ == "__main__":
    main()
