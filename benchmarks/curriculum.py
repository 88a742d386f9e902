"""The shape of tables 2 and 3 of Caubrière et al., with real coffee orders in the place of MEDIA.

python benchmarks/curriculum.py DATA WORK [--size 1] [--base openai/whisper-base] [--seeds 1] [--ends-only]

ASR is AN4 and the words of every later stage. NER is synthesised SLURP sentences with generic entity types, and PM is
other SLURP sentences with their own slots. M is the training orders, with model-labelled transcripts. The test set is
the dev orders, with their published labels. Run it again with the same WORK folder to resume.
"""

import argparse
import logging
import random
import time
from collections.abc import Iterable
from pathlib import Path

import soundfile
import yaml

from entendre.audio import SAMPLE_RATE
from entendre.corpus import ReadOptions, Row, read_rows, write_manifest
from entendre.corpus.split import hold_out
from entendre.domain.tagger import Tagger
from entendre.nlu.schema import DomainSchema
from entendre.nlu.tagger import TaggerComponent
from entendre.nlu.values import ValueNormaliser
from entendre.scoring import compare
from entendre.synthesis import synthesise
from entendre.synthesis.voices import espeak_voices
from entendre.tagging.train import train_tagger
from entendre.text.tags import format_tagged, parse_tagged, with_tags, words_and_spans
from entendre.training.curriculum import Curriculum
from entendre.training.labels import Labeller
from entendre.training.recipe import Chain, chain_name, read_recipe
from entendre.training.results import ChainResult, format_results_table

PAPER = ["M", "ASR M", "ASR NER M", "ASR PM+M M", "ASR NER PM+M M", "ASR NER PM+M M*", "ASR NER PM+M* M*"]
FULL = PAPER[4]
STARRED_ENTITIES, REVERSED, WORDS = "ASR NER* PM+M* M*", "ASR PM+M NER M", "ASR M-words"
SENTENCES = 700  # synthesised for each of NER and PM, at size 1
EPOCHS = {"ASR": 30, "NER": 30, "PM+M": 30, "M": 80}  # at size 1
GENERIC = {
    "time": ("date", "time", "timeofday", "general_frequency"),
    "loc": ("place_name", "house_place"),
    "pers": ("person", "artist_name", "relation"),
    "org": ("business_name", "transport_agency", "radio_name", "app_name"),
    "prod": ("food_type", "device_type", "song_name", "game_name", "media_type", "coffee_type", "drink_type"),
    "amount": ("change_amount", "currency_name"),
    "event": ("event_name",),
}


def spoken(rows: list[Row], folder: Path) -> Iterable[Row]:
    folder.mkdir(exist_ok=True)
    sentences = (" ".join(words_and_spans(parse_tagged(row.text))[0]) for row in rows)
    for index, samples in enumerate(synthesise(sentences, "en", voices=espeak_voices("en"))):
        soundfile.write(audio := folder / f"{index}.flac", samples, SAMPLE_RATE)
        yield Row(id=f"{folder.name}-{index}", audio=audio, text=rows[index].text)


def with_generic_types(row: Row) -> Row:
    types = {fine: generic for generic, names in GENERIC.items() for fine in names}
    words, spans = words_and_spans(parse_tagged(row.text))
    kept = [span._replace(name=types[span.name]) for span in spans if span.name in types]
    return Row(text=format_tagged(with_tags(words, kept)))


def write_corpora(data: Path, work: Path, size: float) -> None:
    coffee = data / "en-coffee"
    if not (work / "coffee-dev.jsonl").exists():
        orders = Labeller(coffee / "coffee_maker.yaml", "en").transcribed(list(read_rows(coffee / "train.jsonl")))
        for name, rows in zip(("train", "dev"), hold_out(orders), strict=True):
            write_manifest(rows, work / f"coffee-{name}.jsonl")
    if not (work / "pm.jsonl").exists():
        an4 = list(read_rows(data / "en-an4/train.jsonl"))
        write_manifest(random.Random(0).sample(an4, round(min(size, 1) * len(an4))), work / "an4.jsonl")
        slurp = read_rows(data / "slu-text/slurp/devel.jsonl.xz", False, options=ReadOptions(format="slurp-text"))
        tagged = [row for row in slurp if "<" in row.text]
        random.Random(0).shuffle(tagged)
        count = round(size * SENTENCES)
        write_manifest(
            spoken([with_generic_types(row) for row in tagged[::2][:count]], work / "ner"), work / "ner.jsonl"
        )
        write_manifest(spoken(tagged[1::2][:count], work / "pm"), work / "pm.jsonl")


def write_recipe(arguments: argparse.Namespace, chains: list[str]) -> Path:
    epochs = {name: round(count * arguments.size**0.5) for name, count in EPOCHS.items()}
    coffee = {"train": "coffee-train.jsonl", "dev": "coffee-dev.jsonl", "epochs": epochs["M"]}
    everything = ["an4.jsonl", "ner.jsonl", "pm.jsonl", "coffee-train.jsonl"]
    recipe = {
        "language": "en",
        "base": arguments.base,
        "seeds": list(range(arguments.seeds)),
        "test": str(arguments.data / "en-coffee/dev.jsonl"),
        "stages": {
            "ASR": {"train": everything, "words_only": True, "epochs": epochs["ASR"]},
            "NER": {"train": "ner.jsonl", "epochs": epochs["NER"]},
            "PM+M": coffee | {"train": ["pm.jsonl", "coffee-train.jsonl"], "epochs": epochs["PM+M"]},
            "M": coffee,
            "M-words": coffee | {"words_only": True},
        },
        "chains": [chain.split() for chain in chains],
    }
    (path := arguments.work / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    return path


def pipeline(curriculum: Curriculum, words: Chain, target: Chain, seed: int, work: Path) -> Iterable[ChainResult]:
    """Recognise the words, then tag the text."""
    if not (work / "tagger/tagger.onnx").exists():
        (work / "tagger").mkdir(exist_ok=True)
        train_tagger([example.tokens for example in curriculum.data[target[-1]].train], work / "tagger", "en")
    tagger, trained = (
        TaggerComponent(Tagger(work / "tagger"), work / "tagger", DomainSchema()),
        curriculum.train_chain(words, seed),
    )
    for decoding in trained.decodings:
        results = [
            ValueNormaliser().build_result(tagger.tag_words(result.words))
            for result in curriculum.decode(trained.trainer, decoding, target[-1])
        ]
        yield ChainResult(
            "Pipeline: ASR → M's words, then a tagger", decoding.name, seed, curriculum.score(results, target[-1])
        )


def evaluate(curriculum: Curriculum, chain: Chain, seed: int, order: int | None = None) -> list[ChainResult]:
    return curriculum.evaluate_chain(chain, curriculum.train_chain(chain, seed, order))


def print_differences(lines: list[ChainResult]) -> None:
    print("Concept-value error minus that of M alone, in points, for the first seed:\n")
    first = [line for line in lines if line.seed == lines[0].seed]
    baselines = {line.decoding: line for line in first if line.chain == "M"}
    for line in first:
        if line.chain != "M" and line.decoding in baselines:
            gap = compare(baselines[line.decoding].scores, line.scores)["concept_value_error_rate"]
            low, high = (100 * end for end in gap.interval)
            print(f"- {line.chain}, {line.decoding}: {100 * (gap.second - gap.first):+.1f} ({low:+.1f} to {high:+.1f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("--size", type=float, default=1, help="scales the earlier stages, and by its root the epochs")
    parser.add_argument("--base", default="openai/whisper-base", help="deepspeech2-small trains from scratch")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--ends-only", action="store_true", help="only M alone and the full chain")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("entendre").setLevel(logging.INFO)
    arguments.work /= f"size-{arguments.size:g}"
    arguments.work.mkdir(parents=True, exist_ok=True)
    write_corpora(arguments.data, arguments.work, arguments.size)

    names = ["M", FULL] if arguments.ends_only else [*PAPER, STARRED_ENTITIES, REVERSED, WORDS]
    recipe = read_recipe(write_recipe(arguments, names))
    chains, curriculum, lines = (
        dict(zip(names, recipe.chains, strict=True)),
        Curriculum(recipe, arguments.work, arguments.work / "stages"),
        [],
    )
    for seed in recipe.seeds:
        lines += [line for name in names if name != WORDS for line in evaluate(curriculum, chains[name], seed)]
        if not arguments.ends_only:
            lines += pipeline(curriculum, chains[WORDS], chains["M"], seed, arguments.work)
            lines += [evaluate(curriculum, chains[FULL], seed, order)[-1] for order in (3, 4, 6)]
    print(format_results_table(lines, "the dev orders"))
    print_differences(lines)
    print("\nEach stage's greedy unit error on its own dev set, for the first seed:\n")
    for (chain, seed), history in curriculum.histories.items():
        if seed == recipe.seeds[0]:
            print(f"- {chain_name(chain)}: {min(e.dev_error for e in history if e.dev_error is not None):.1%}")
    print(f"\n{time.process_time() / 60:.1f} CPU minutes in this run.")


if __name__ == "__main__":
    main()
