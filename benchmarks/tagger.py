"""The text tagger on French HIPE-2020 (coarse, literal, strict F1), beside a word list and a pretrained classifier.

python benchmarks/tagger.py DATA/fr-ner/hipe2020 [--split dev] [--pretrained dslim/bert-base-NER]
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from entendre.domain.tagger import Concept, Tagger, Tagging
from entendre.tagging.jobs import Tag, open_tagger, read_tagged
from entendre.tagging.measure import measure
from entendre.tagging.train import train_tagger
from entendre.text.tags import Span, Token, words_and_spans

LONGEST_NAME = 8


def word_list(examples: Sequence[Sequence[Token]]) -> Tag:
    """Tags the longest phrase that was an entity in training, with its commonest type."""
    types: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for words, spans in map(words_and_spans, examples):
        for name, start, end in spans:
            types[tuple(words[start:end])][name] += 1

    def tag(words: Sequence[str]) -> Tagging:
        concepts, start = [], 0
        while start < len(words):
            ends = range(min(start + LONGEST_NAME, len(words)), start, -1)
            if end := next((end for end in ends if tuple(words[start:end]) in types), None):
                concepts.append(Concept(Span(types[tuple(words[start:end])].most_common(1)[0][0], start, end)))
            start = end or start + 1
        return Tagging(concepts)

    return tag


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--pretrained", help="a token classifier with CoNLL's labels")
    arguments = parser.parse_args()
    train, test = (read_tagged(list(arguments.data.glob(f"*-{split}-fr.tsv*"))) for split in ("train", arguments.split))
    print(f"training on {sum(len(words_and_spans(tokens)[0]) for tokens in train):,} words")
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        train_tagger(train, Path(folder), None)
        print(f"trained in {time.process_time() - began:.0f} s of CPU time")
        taggers = {"entendre": Tagger(folder).tag, "word list": word_list(train)}
    if arguments.pretrained:
        taggers[arguments.pretrained] = open_tagger(arguments.pretrained, {"per": "pers", "misc": ""})
    for name, tag in taggers.items():
        began = time.process_time()
        scores = measure(tag, test)
        low, high = scores["f1_interval"]
        by_type = ", ".join(f"{slot} {row['f1']:.1%}" for slot, row in scores["slots"].items())
        seconds = time.process_time() - began
        print(
            f"{name}: F1 {scores['f1']:.1%} ({low:.1%} to {high:.1%}); {by_type}; {seconds:.1f} s of CPU time",
            flush=True,
        )


if __name__ == "__main__":
    main()
