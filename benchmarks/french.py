"""French from text alone, with Home Assistant's own sentences as the domain.

    python benchmarks/french.py DATA

The clips of DATA/fr-home have transcripts but no labels, so hassil's reading of each transcript is the reference.
"""

import argparse
import json
import tarfile
import tempfile
import time
from pathlib import Path

import hassil
import home_assistant_intents
import yaml

import entendre
from entendre.build import build
from entendre.corpus import read_rows

HOME = {
    "area": ["Chambre", "Bureau", "Salon", "Cuisine", "Garage", "Salle de bain"],
    "floor": ["Premier Étage", "Rez-de-chaussée", "Sous-sol"],
    "name": [{"in": "Porte d'entrée", "out": "Porte d'entrée", "context": {"domain": "lock"}}],
}


def prepare(lists, folder):
    """Our model and hassil's intents, for the same sentences and lists."""
    domain = home_assistant_intents.get_intents("fr")
    domain["lists"] |= {name: {"values": values} for name, values in lists.items()}
    (folder / "fr.yaml").write_text(yaml.safe_dump(domain, allow_unicode=True, sort_keys=False), encoding="utf-8")
    build(folder / "fr.yaml", folder / "model")
    return entendre.load(folder / "model").customised(context={"area": "here"}), hassil.Intents.from_dict(domain)


def hassil_readings(text, intents):
    """Every reading, since some sentences have several. The speaker's own area is context, and no slot."""
    return [
        (match.intent.name, {name: slot.value for name, slot in match.entities.items() if slot.value != "here"})
        for match in hassil.recognize_all(text, intents, intent_context={"area": "here"})
    ]


def agrees(result, readings):
    def tidy(slots):
        return {name: value.strip().lower() if isinstance(value, str) else value for name, value in slots.items()}

    ours = result.intent, tidy({slot.name: slot.value for slot in result.slots if slot.value != "here"})
    return ours in [(intent, tidy(slots)) for intent, slots in readings or [(None, {})]]


def speech(data, folder):
    model, intents = prepare(HOME, folder)
    rows, right = list(read_rows(data / "fr-home/all.jsonl")), 0
    for row in rows:
        result, readings = model.understand(row.audio), hassil_readings(row.text, intents)
        right += agrees(result, readings)
        if not agrees(result, readings) or not readings:
            print(
                f"  {row.text!r}: {result.text!r} as {result.intent} ({result.confidence:.2f}); hassil: {readings[:1]}"
            )
    print(f"Speech: {right} of {len(rows)} clips")


def typed(data, folder):
    source = data / "slu-text/fr-home-assistant"
    lists = {"area": {}, "floor": {}, "name": {}}
    with tarfile.open(source / "native-yaml.tar.xz") as archive:
        for file in filter(None, map(archive.extractfile, archive)):
            test = yaml.safe_load(file)
            for name, key in (("area", "areas"), ("floor", "floors"), ("name", "entities")):
                for item in test.get(key) or ():
                    context = {"domain": item["domain"]} if "domain" in item else {}
                    entry = {"in": item["name"], "out": item["name"], "context": context}
                    lists[name][json.dumps(entry).lower()] = entry
    model, intents = prepare({name: list(entries.values()) for name, entries in lists.items()}, folder)
    texts = [json.loads(line)["text"] for line in (source / "all.jsonl").read_text(encoding="utf-8").splitlines()]
    model.parse(texts[0])
    began = time.process_time()
    results = [model.parse(text) for text in texts]
    ours = time.process_time() - began
    began = time.process_time()
    for text in texts:
        hassil.recognize(text, intents, intent_context={"area": "here"})
    theirs = time.process_time() - began
    readings = [hassil_readings(text, intents) for text in texts]
    wrong = [case for case in zip(texts, results, readings, strict=True) if not agrees(*case[1:])]
    for text, result, expected in wrong:
        print(
            f"  {text!r}: {result.intent} {[(slot.name, slot.value) for slot in result.slots]}; hassil: {expected[:1]}"
        )
    print(f"Typed: {len(texts) - len(wrong)} of {len(texts)} agree with hassil")
    print(f"hassil itself understands {sum(map(bool, readings))} of them")
    print(f"CPU ms a sentence: ours {1000 * ours / len(texts):.2f}, hassil {1000 * theirs / len(texts):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["speech", "typed"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in (speech, typed):
            if arguments.only in (None, part.__name__):
                part(arguments.data, Path(scratch))
