"""`build` from annotated examples, on SNIPS: typed validation text, and a sample of it as synthetic speech.

python benchmarks/snips.py DATA/slu-text/snips WORK_FOLDER [--spoken 100]
"""

import argparse
import json
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from entendre import load
from entendre.audio import SAMPLE_RATE
from entendre.build import build
from entendre.io.files import open_input
from entendre.records import Result
from entendre.scoring import bootstrap, error_rate
from entendre.synthesis import piper_voices, synthesise
from entendre.text.normalise import normalise_text, spoken_tokens
from entendre.text.tags import CLOSE, SemanticTag, Token, format_tagged, words_and_spans

Sentence = tuple[str, list[Token]]  # an intent, and tagged words


def read_snips(folder: Path, split: str) -> Iterator[Sentence]:
    for path in sorted(folder.glob(f"{split}_*.json*")):
        with open_input(path, "rt", encoding="utf-8", errors="replace") as file:  # one file is not valid UTF-8
            [(intent, utterances)] = json.load(file).items()
        for utterance in utterances:
            tokens: list[Token] = []
            for chunk in utterance["data"]:
                words = chunk["text"].split()
                tokens += [SemanticTag("open", chunk["entity"]), *words, CLOSE] if "entity" in chunk else words
            yield intent, tokens


def text_of(tokens: list[Token]) -> str:
    return " ".join(words_and_spans(tokens)[0])


def report(title: str, sentences: Sequence[Sentence], results: Sequence[Result]) -> None:
    """A slot is right when its name and all of its spoken words are."""
    right, doubled_hits, sizes, said = [], [], [], []
    for (intent, tokens), result in zip(sentences, results, strict=True):
        words, spans = words_and_spans(spoken_tokens(tokens, "en"))
        expected = {(name, *words[start:end]) for name, start, end in spans}
        found = {(slot.name, *normalise_text(slot.heard, "en")) for slot in result.slots}
        right.append(result.intent == intent)
        doubled_hits.append(2 * len(expected & found))
        sizes.append(len(expected) + len(found))
        said.append(words)
    word_error = error_rate(said, [normalise_text(result.text, "en") for result in results])
    intents, slots = with_interval(right, [1] * len(right)), with_interval(doubled_hits, sizes)
    print(
        f"{title}, {len(results)} sentences: intent {intents}, slot F1 {slots}, word error {word_error:.1%}", flush=True
    )


def with_interval(parts: Sequence[int], wholes: Sequence[int]) -> str:
    low, high = bootstrap(parts, wholes)
    return f"{100 * sum(parts) / sum(wholes):.1f} ({100 * low:.1f} to {100 * high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a model that is already here is used again")
    parser.add_argument("--spoken", type=int, default=100, help="how many sentences to synthesise")
    arguments = parser.parse_args()
    examples, folder = arguments.work / "snips.txt", arguments.work / "snips"
    if not folder.exists():
        arguments.work.mkdir(parents=True, exist_ok=True)
        lines = (f"{intent}\t{format_tagged(tokens)}\n" for intent, tokens in read_snips(arguments.data, "train"))
        examples.write_text("".join(lines), encoding="utf-8")
        began = time.process_time()
        built = build(examples, folder, language="en")
        print(f"built from {built.sentences:,} examples in {time.process_time() - began:.0f} s of CPU time")
    model, sentences = load(folder), list(read_snips(arguments.data, "validate"))
    report("typed", sentences, [model.parse(text_of(tokens)) for _, tokens in sentences])
    sample = random.Random(0).sample(sentences, arguments.spoken)
    report("typed sample", sample, [model.parse(text_of(tokens)) for _, tokens in sample])
    texts = (" ".join(normalise_text(text_of(tokens), "en")) for _, tokens in sample)
    clips = synthesise(texts, "en", voices=piper_voices("en")[:2])
    report("synthetic speech", sample, [model.understand(clip, SAMPLE_RATE) for clip in clips])


if __name__ == "__main__":
    main()
