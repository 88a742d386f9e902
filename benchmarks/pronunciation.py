"""Korean pronunciation against the examples of the Standard Pronunciation, by article.

Usage: python benchmarks/pronunciation.py DATA/ko-pronunciation
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from entendre.text.korean import pronounce


def main(folder: Path) -> None:
    with (folder / "standard-rules" / "pairs.tsv").open(encoding="utf-8") as file:
        examples = list(csv.DictReader(file, delimiter="\t"))
    by_article = defaultdict(list)
    for example in examples:
        by_article[int(example["rule"].split(".")[0])].append(example)
    print("| Article | Right | Examples | Missed |\n|---|---|---|---|")
    right = 0
    for article, group in by_article.items():
        missed = [row["word"] for row in group if pronounce(row["word"]) not in row["pronunciation"].split("/")]
        right += len(group) - len(missed)
        print(f"| {article} | {len(group) - len(missed)} | {len(group)} | {', '.join(missed)} |")
    print(f"\n{right} of {len(examples)} right, spaces included: {right / len(examples):.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
