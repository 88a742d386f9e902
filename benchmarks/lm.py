"""Estimating a 5-gram, against KenLM's lmplz and build_binary.

    python benchmarks/lm.py DATA/ko-text KENLM/build/bin [--runs 3]

The text folder has one folder per source, each with a text.txt.xz. Every 100th line is held out. KenLM's tools are
built from its source package on PyPI, with cmake and Boost. Each time is that of a whole command, start-up included.
"""

import argparse
import lzma
import math
import tempfile
from pathlib import Path

import kenlm
from common import ENTENDRE, measure

from entendre.lm import load_lm
from entendre.lm.tokeniser import split_words

TRAIN = [*ENTENDRE, "lm", "train", "--order", "5"]


def split_text(folder: Path) -> tuple[list[str], list[str]]:
    """Training lines and held-out lines."""
    lines: list[str] = []
    for path in sorted(folder.glob("*/text.txt.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as file:
            lines += file
    return [line for number, line in enumerate(lines, 1) if number % 100], lines[99::100]


def compare(lines: list[str], held_out: list[str], tools: Path, work: Path, runs: int) -> None:
    text, ours, compact, theirs, probing = (
        work / name for name in ("t", "ours.arpa", "ours", "theirs.arpa", "probing")
    )
    text.write_text("".join(lines), encoding="utf-8")
    lmplz = [tools / "lmplz", "-o", "5", "-S", "2G", "-T", work, "--text", text, "--arpa", theirs]
    print("lmplz, text to ARPA      ", measure(lmplz, runs))
    print("build_binary             ", measure([tools / "build_binary", theirs, probing], runs))
    print("entendre, text to ARPA   ", measure([*TRAIN, text, "-o", ours], runs))
    print("entendre, text to compact", measure([*TRAIN, text, "-o", compact], runs))
    print("entendre, ARPA to compact", measure([*ENTENDRE, "lm", "mix", theirs, "-o", work / "read"], runs))
    size, their_size = sum(path.stat().st_size for path in compact.iterdir()), probing.stat().st_size
    print(f"compact {size / 1e6:.1f} MB, probing {their_size / 1e6:.1f} MB: {size / their_size:.1%}")

    model, sentences = load_lm(compact), [words for line in held_out if (words := split_words(line))]
    print("n-grams:", model.ngram_counts)
    print("entendre, compact:", model.perplexity(sentences))
    for name, path in (("lmplz's model", probing), ("our ARPA file", ours)):
        peer = kenlm.Model(str(path))
        known = [score for words in sentences for score, _, oov in peer.full_scores(" ".join(words)) if not oov]
        gap = max(abs(peer.score(" ".join(words)) - model.log_prob(words) / math.log(10)) for words in sentences)
        print(f"kenlm on {name}: perplexity {10 ** -(sum(known) / len(known)):.2f}, ", end="")
        print(f"sentences within {gap:.4f} (log10) of the compact model")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("tools", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    lines, held_out = split_text(arguments.text)
    with tempfile.TemporaryDirectory() as work:
        compare(lines, held_out, arguments.tools, Path(work), arguments.runs)


if __name__ == "__main__":
    main()
