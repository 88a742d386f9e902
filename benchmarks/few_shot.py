"""Statistical models from few examples, on typed text.

python benchmarks/few_shot.py DATA WORK_DIRECTORY [clinc150 banking77 snips-10 snips-70 slurp french]

The defaults were tuned on the even lines of each dev file, so the odd lines are held out. So are the other tasks.
"""

import argparse
import json
import random
import re
import time
from collections import defaultdict
from pathlib import Path

from common import rate

from entendre import load
from entendre.build import build
from entendre.convert.bases import ENGLISH
from entendre.domain.examples import intent_of, read_examples
from entendre.io.files import read_lines
from entendre.nlu.hypothesis import Utterance
from entendre.nlu.typed_text import TextOutput
from entendre.text.normalise import normalise_text
from entendre.text.tags import words_and_spans

TASKS = {
    "clinc150": ("clinc150/train-10.tsv", "clinc150/dev.tsv"),
    "banking77": ("banking77/train-10.tsv", "banking77/dev.tsv"),
    "snips-10": ("snips/train-10.tsv", "snips/dev.tsv"),
    "snips-70": ("snips/train-70.tsv", "snips/dev.tsv"),
}


def read_shuffled_rows(path):
    rows = [json.loads(line) for _, line in read_lines(path)]
    return random.Random(0).sample(rows, len(rows))


def read_slurp_lines(path):
    return [
        (f"{row['scenario']}_{row['action']}", re.sub(r"\[(\w+) : (.*?)\]", r" <\1 \2 > ", row["sentence_annotation"]))
        for row in read_shuffled_rows(path)
    ]


def write_split(task, data, work):
    """Ten sentences an intent to train on, and 500 others to test on. The French sentences have no slot spans."""
    if task == "slurp":
        pool, test = (read_slurp_lines(data / f"slu-text/slurp/{split}.jsonl.xz") for split in ("devel", "test"))
    else:
        rows = read_shuffled_rows(data / "slu-text/fr-home-assistant/all.jsonl")
        pool = test = list({row["text"]: (row["intent"], row["text"]) for row in rows}.values())
    by_intent = defaultdict(list)
    for line in pool:
        by_intent[line[0]].append(line)
    train = [line for lines in by_intent.values() for line in lines[:10]]
    paths = work / f"{task}-train.tsv", work / f"{task}-test.tsv"
    for path, lines in zip(paths, (train, [line for line in test if line not in train][:500]), strict=True):
        path.write_text("".join(f"{intent}\t{text}\n" for intent, text in lines), encoding="utf-8")
    return paths


def normalise_slots(slots):
    return {(name, *normalise_text(text, "en")) for name, text in slots}


def measure_model(model, examples, shows_errors):
    """Top-1 accuracy ignores rejection. Slots are those of the best hypothesis, and must match in all words."""
    is_top, is_accepted, doubled_hits, slot_count, parse_s = [], [], 0, 0, 0.0
    for tokens in examples:
        words, spans = words_and_spans(tokens)
        text, began = " ".join(words), time.process_time()
        result = model.parse(text)
        parse_s += time.process_time() - began
        utterance = Utterance(TextOutput.encode(text, model.settings.language))
        hypotheses = model.pipeline.components[-1].process(utterance)
        probabilities = utterance.intent_probabilities
        is_top.append(max(probabilities, key=probabilities.get, default=None) == intent_of(tokens))
        is_accepted.append(result.intent == intent_of(tokens))
        expected = normalise_slots((name, " ".join(words[start:end])) for name, start, end in spans)
        slots = [slot for hypothesis in hypotheses for slot in hypothesis.slots]
        found = normalise_slots((slot.name, " ".join(word.text for word in slot.words)) for slot in slots)
        doubled_hits += 2 * len(expected & found)
        slot_count += len(expected) + len(found)
        if shows_errors and is_top[-1] and not is_accepted[-1]:
            print(f"  {text!r}: {result.rejection_reason}")
    rate("  top-1 intent", is_top)
    rate("  right at the default threshold", is_accepted)
    if slot_count:
        print(f"  slot F1: {doubled_hits / slot_count:.1%}")
    print(f"  {1000 * parse_s / len(examples):.1f} ms of CPU time a sentence")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("tasks", nargs="*", default=[*TASKS, "slurp", "french"])
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--text-encoder")
    parser.add_argument("--errors", action="store_true", help="list the right intents that were rejected")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    half = slice(arguments.half == "held-out", None, 2)
    for task in arguments.tasks:
        if task not in TASKS:
            train, test = write_split(task, arguments.data, arguments.work)
        else:
            train, test = (arguments.data / "few-shot" / name for name in TASKS[task])
        began = time.process_time()
        language = "fr" if task == "french" else "en"  # typed text never reaches the base, so one serves all
        built = build(train, arguments.work / task, ENGLISH, language, text_encoder=arguments.text_encoder)
        build_s = time.process_time() - began
        print(f"{task}: built in {build_s:.0f} s of CPU time; cross-validated accuracy {built.report.accuracy:.1%}")
        model = load(arguments.work / task)
        measure_model(model, read_examples(test)[half if task in TASKS else slice(None)], arguments.errors)
        if task in TASKS:
            outside = [line for _, line in read_lines(arguments.data / "few-shot/clinc150/dev-outside.txt")][half]
            rate("  out of scope accepted", [bool(model.parse(text).intent) for text in outside])


if __name__ == "__main__":
    main()
