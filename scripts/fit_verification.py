"""Fit the calibration of utterance verification for one kind of acoustic model, and store it in the package.

    python scripts/fit_verification.py DATA MODEL KIND

| KIND | MODEL |
|---|---|
| ctc | The coffee domain on the default English base |
| hmm | An HMM trained on en-an4/train.jsonl |
| distilled | A student of the domain that `benchmarks/verification.py --write-domain` writes |

The kitchen noise is never read. Only a student's fit reads coffee dev orders: every other one, from the first.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
import verification_data as data

import entendre
from entendre.audio.read import read_audio
from entendre.corpus import read_rows
from entendre.nlu.calibration import (
    CALIBRATIONS_FILE,
    compute_word_probabilities,
    fit_calibration,
    load_default_calibration,
)

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from digit_clips import DIGITS, cut_digit_clips
from verification import LEFT_OUT

# The weights of a right and of a wrong trial. Each recording gives one right trial and several wrong ones, while in
# use most commands are right.
TRIAL_WEIGHTS = {
    "orders, clean": (30, 1),
    "orders, noise": (20, 1),
    "calls": (2, 1),
    "an4": (3, 1),
    "synthetic": (3, 1),
    "minimal pairs": (6, 3),
    "digits": (6, 3),
    "student, clean": (8, 1),
    "student, noise": (5, 1),
    "other speech": (1, 8),
    "mentions": (1, 2),
    "short turns": (2, 2),
}


def collect_ctc_trials(model, root):
    vocabulary = data.read_vocabulary([root / "few-shot/clinc150/dev.tsv", root / "few-shot/snips/train-70.tsv"])
    babble_speech = read_babble(root)
    yield from data.collect_order_trials(
        model, list(read_rows(root / "en-coffee/train.jsonl")), [None, 9, 5], babble_speech
    )
    sources = {
        "calls": data.read_transcribed(root / "en-bank/train-turns.jsonl", 350),
        "an4": data.read_transcribed(root / "en-an4/train.jsonl", 200, max_words=5),
        "synthetic": data.synthesise_requests(root / "few-shot/snips/train-70.tsv", 120),
    }
    for source, sentences in sources.items():
        yield from data.collect_sentence_trials(model, source, sentences, vocabulary)
    yield from data.collect_minimal_pair_trials(model)
    yield from collect_short_trials(model, root / "en-bank/train-turns.jsonl", vocabulary)
    yield from collect_other_speech_trials(model, root)


def collect_other_speech_trials(model, root):
    for corpus in ("ko-talks", "mdw-fieldwork"):
        rows = list(read_rows(root / corpus / "train.jsonl"))[::4][:70]
        yield from data.collect_out_of_domain_trials(model, "other speech", (read_audio(row.audio) for row in rows))
    yield from data.collect_out_of_domain_trials(model, "other speech", data.synthesise_twice(data.OTHER_ORDERS))


def collect_short_trials(model, manifest, vocabulary):
    yield from data.collect_answer_trials(model, "digits", cut_digit_clips(model, manifest, 200), DIGITS)
    yield from data.collect_answer_trials(
        model, "short turns", data.read_short_turns(manifest, 150), DIGITS + vocabulary[300:400]
    )


def collect_hmm_trials(model, root):
    """On the test speakers, because an HMM fits its training speakers much better than any user."""
    vocabulary = sorted({word for row in read_rows(root / "en-an4/train.jsonl") for word in row.text.split()})
    sentences = data.read_transcribed(root / "en-an4/test.jsonl", 130)
    return data.collect_sentence_trials(model, "an4", sentences, vocabulary)


def collect_distilled_trials(model, root):
    """A student hears its domain's words in other speech, so only values that it never learned are hard negatives."""
    train, dev = (list(read_rows(root / f"en-coffee/{split}.jsonl")) for split in ("train", "dev"))
    unlearned = [row for row in train if any(slot.value in LEFT_OUT for slot in row.slots)]
    rows = unlearned + dev[::2]
    yield from data.collect_order_trials(model, rows, [None, 15, 9], read_babble(root), "student", reduces_lists=False)
    yield from data.collect_out_of_domain_trials(model, "mentions", data.synthesise_twice(data.MENTIONS))


def read_babble(root):
    return [read_audio(row.audio) for row in list(read_rows(root / "ko-talks/train.jsonl"))[:300:10]]


COLLECTORS = {"ctc": collect_ctc_trials, "distilled": collect_distilled_trials, "hmm": collect_hmm_trials}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("kind", choices=COLLECTORS)
    arguments = parser.parse_args()
    trials = list(COLLECTORS[arguments.kind](entendre.load(arguments.model), arguments.data))
    sources, is_right, evidence = zip(*trials, strict=True)
    weights = [TRIAL_WEIGHTS[trial.source][not trial.is_right] for trial in trials]
    calibration = fit_calibration(
        evidence, is_right, weights, load_default_calibration("ctc") if arguments.kind == "distilled" else None
    )
    calibrations = json.loads(CALIBRATIONS_FILE.read_bytes()) | {arguments.kind: calibration}
    CALIBRATIONS_FILE.write_text(json.dumps(calibrations, indent=1) + "\n", encoding="utf-8")
    accepted = np.array([compute_word_probabilities(own, calibration).prod() >= 0.5 for own in evidence])
    for source in dict.fromkeys(sources):
        right, wrong = (
            accepted[(np.array(sources) == source) & (np.array(is_right) == label)] for label in (True, False)
        )
        print(f"{source}: accepts {right.sum()} of {len(right)} right and {wrong.sum()} of {len(wrong)} wrong")


if __name__ == "__main__":
    main()
