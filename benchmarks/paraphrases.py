"""`--nlu statistical` on typed paraphrases, hard negatives and out-of-scope requests.

python benchmarks/paraphrases.py WORK_DIRECTORY [NAME...]

Each NAME is a file of sentences in paraphrases/, whose first line says whether it was held out.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

from common import rate
from few_shot import normalise_slots

import entendre
from entendre.build import build
from entendre.domain.examples import intent_of, read_examples
from entendre.text.tags import words_and_spans

DIRECTORY = Path(__file__).with_suffix("")
DEMO_DOMAIN = Path(entendre.__file__).with_name("demo") / "home.yaml"
NEGATIVE_LABELS = ("HardNegative", "OutOfScope")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("names", nargs="*", default=sorted(path.stem for path in DIRECTORY.glob("*.tsv")))
    arguments = parser.parse_args()
    for name in arguments.names:
        began = time.process_time()
        build(DEMO_DOMAIN if name == "home" else DIRECTORY / f"{name}.yaml", arguments.work / name, nlu="statistical")
        print(f"{name}: built in {time.process_time() - began:.0f} s of CPU time")
        model, outcomes = entendre.load(arguments.work / name), defaultdict(list)
        for tokens in read_examples(DIRECTORY / f"{name}.tsv"):
            (words, spans), label = words_and_spans(tokens), intent_of(tokens)
            result = model.parse(" ".join(words))
            if label in NEGATIVE_LABELS:
                is_right = result.intent is None
                outcomes[f"{label} accepted"].append(not is_right)
            else:
                expected = normalise_slots((slot, " ".join(words[start:end])) for slot, start, end in spans)
                found = normalise_slots((slot.name, slot.heard) for slot in result.slots if slot.heard)
                is_right = result.intent == label and found == expected
                outcomes["intent right"].append(result.intent == label)
                outcomes["intent and slots right"].append(is_right)
            if not is_right:
                slots = {slot.name: slot.heard for slot in result.slots}
                print(f"    {' '.join(words)!r}: {result.rejection_reason or (result.intent, slots)}")
        for description, hits in outcomes.items():
            rate(f"  {description}", hits)


if __name__ == "__main__":
    main()
