"""Built-in types on spontaneous telephone speech: turns that consist of one value and its carrier phrase.

    python benchmarks/builtin_types.py DATA

The expected value is what the same grammar gives for the human transcript, so this measures recognition, not parsing.
Parsing is measured apart: how often a call's labelled value is among those found in its transcript.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import yaml
from common import rate

import entendre
from entendre.audio.read import read_audio
from entendre.build import build
from entendre.corpus import read_rows
from entendre.text.builtin_types import TypeSpec, find_values

SENTENCES = [
    "[the [transfer|bill] amount [of the bill] is|it's] {amount} dollars",
    "[at] {time}",
    "[my phone number is] {phone}",
    "[[and] the zip code is] {zip}",
    "[(my|the) address is] {house} [(main|first) street]",
]


def measure_parsing(directory, lists):
    turns = defaultdict(list)
    for row in read_rows(directory / "dev-turns.jsonl"):
        turns[row.id.split("-")[0]].append(row.text.split())
    hits = []
    for call in map(json.loads, (directory / "dev-calls.jsonl").read_text().splitlines()):
        own = turns[call["id"]]
        passages = [*own, [word for words in own for word in words]]  # a number may span several turns
        for name in call["slots"].keys() & lists.keys() if own else ():
            spans = (span for words in passages for span in find_values(words, TypeSpec.from_dict(lists[name]), "en"))
            hits.append(call["slots"][name] in [span.value for span in spans])
    rate("Labelled values found in the transcript", hits)


def measure_recognition(directory, lists):
    with tempfile.TemporaryDirectory() as scratch:
        domain = {"language": "en", "intents": {"Answer": {"data": [{"sentences": SENTENCES}]}}, "lists": lists}
        Path(scratch, "domain.yaml").write_text(yaml.safe_dump(domain))
        build(Path(scratch, "domain.yaml"), Path(scratch, "model"))
        model = entendre.load(Path(scratch, "model"))
        outcomes = []
        for row in read_rows(directory / "dev-turns.jsonl"):
            if (expected := model.parse(row.text)).intent and not expected.additional_commands:
                result = model.understand(read_audio(row.audio_path, row.start, row.stop), 16_000)
                values = [[(slot.name, slot.value) for slot in own.slots] for own in (expected, result)]
                outcomes.append("right" if values[0] == values[1] else "wrong" if result.intent else "rejected")
    for outcome in ("right", "rejected", "wrong"):
        rate(f"Spoken values {outcome}", [own == outcome for own in outcomes])


if __name__ == "__main__":
    bank_directory = Path(sys.argv[1]) / "en-bank"
    all_lists = yaml.safe_load((bank_directory / "domain" / "lists.yaml").read_text())["lists"]
    typed_lists = {name: fields for name, fields in all_lists.items() if "builtin" in fields}
    measure_parsing(bank_directory, typed_lists)
    measure_recognition(bank_directory, typed_lists)
