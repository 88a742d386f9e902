"""Agreement with hassil, Home Assistant's own matcher, on typed sentences sampled from its templates.

Usage: python benchmarks/home_assistant.py MODEL [COUNT], with a model of `entendre build home-assistant-intents`.
"""

import json
import random
import sys
import tempfile
from itertools import islice
from pathlib import Path

import hassil
from home_assistant_intents import get_intents

import entendre
from entendre.domain.compile import compile_domain
from entendre.domain.read import read_domain

DOMAINS = [
    "light",
    "switch",
    "fan",
    "cover",
    "lock",
    "valve",
    "climate",
    "media_player",
    "vacuum",
    "scene",
    "script",
    "sensor",
    "todo",
    "person",
]
NAMES = ["walnut", "pebble", "comet", "harbor", "velvet", "ember", "tundra", "maple", "quartz", "fable"]
NAMES += ["orchid", "canyon", "lagoon", "saffron"]
LISTS = {
    "name": [{"in": name, "out": name, "context": {"domain": own}} for name, own in zip(NAMES, DOMAINS, strict=True)],
    "area": [{"in": name, "out": name} for name in ("pantry", "study")],
    "floor": [{"in": "mezzanine", "out": "mezzanine"}],
}
CONTEXT = {"area": "study"}


def main():
    model = entendre.load(sys.argv[1]).customised(lists=LISTS, context=CONTEXT)
    document = get_intents(model.settings.language)
    document["lists"] |= {name: {"values": values} for name, values in LISTS.items()}
    reference = hassil.Intents.from_dict(document)
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "sentences.json")).write_text(json.dumps(document))
        samples = compile_domain(read_domain(path)).sample_sentences(random.Random(0))
    matched_count = agreed_count = 0
    for tokens in islice(samples, int(sys.argv[2]) if len(sys.argv) > 2 else 500):
        text = " ".join(token or "biscuit" for token in tokens if isinstance(token, str))
        if not (match := hassil.recognize_best(text, reference, intent_context=CONTEXT, best_slot_name="name")):
            continue
        slots = {name: entity.value for name, entity in match.entities.items()}
        expected = (
            match.intent.name,
            {name: own.strip() if isinstance(own, str) else own for name, own in slots.items()},
        )
        result = model.parse(text)
        actual = result.intent, {slot.name: slot.value for slot in result.slots}
        matched_count, agreed_count = matched_count + 1, agreed_count + (actual == expected)
        if actual != expected:
            print(f"{text!r}\n  hassil   {expected}\n  entendre {actual}")
    print(f"The same intent and slots on {agreed_count} of the {matched_count} sentences that hassil matches")


if __name__ == "__main__":
    main()
