"""Keyword search on a transcribed set that the model was not trained on.

Usage: python benchmarks/keywords.py MODEL DATA/mdw-fieldwork/dev.jsonl [--fit]
`--fit` fits the score's weights on the even rows. Without it, the odd rows are measured. The keywords are the words
of 5 letters or more in those rows. A hit is right if its row's transcript has that exact word, tones included.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from entendre.corpus import read_rows
from entendre.keywords import KeywordSearch
from entendre.model.model import Model
from entendre.text.normalise import normalise_text


def label_hits(
    model: Model, rows: list, min_letters: int, min_count: int, threshold: float
) -> tuple[list, np.ndarray, int]:
    """The hits, whether each is right, and the number of true occurrences."""
    transcripts = [Counter(normalise_text(row.text, model.settings.language)) for row in rows]
    totals = sum(transcripts, Counter())
    keywords = [
        word
        for word, count in totals.items()
        if len(word) >= min_letters and count >= min_count and model.acoustic.units.spell(word)
    ]
    search = KeywordSearch(model, keywords)
    hits, labels = [], []
    for row, unfound in zip(rows, transcripts, strict=True):
        for hit in sorted(search.find_hits(row, threshold), key=lambda hit: -hit.score):
            hits.append(hit)
            labels.append(unfound[hit.keyword] > 0)
            unfound[hit.keyword] -= 1
    return hits, np.array(labels), sum(totals[word] for word in keywords)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    model, rows = Model(arguments.model), list(read_rows(arguments.manifest))
    if arguments.fit:
        hits, labels, _ = label_hits(model, rows[::2], 3, 1, 1e-4)
        features, signs = np.array([hit.features for hit in hits]), 2 * labels - 1
        fitted = minimize(
            lambda weights: np.logaddexp(0, -signs * (features @ weights)).sum(), np.zeros(features.shape[1])
        )
        print("weights:", tuple(fitted.x.round(2).tolist()))
        return
    for min_count in (1, 3):
        hits, labels, true_count = label_hits(model, rows[1::2], 5, min_count, 0.01)
        scores = np.array([hit.score for hit in hits])
        found = labels[np.argsort(-scores)].cumsum()
        best_recall = found[found / np.arange(1, len(found) + 1) >= 0.85].max(initial=0) / true_count
        accepted = labels[scores >= 0.5]
        print(
            f"{true_count} occurrences of words said {min_count}+ times: recall {accepted.sum() / true_count:.1%}, "
            f"precision {accepted.mean():.1%}; recall at 85% precision {best_recall:.1%}"
        )
    began = time.process_time()
    search = KeywordSearch(model, [hits[0].keyword])
    for row in rows[1::2]:
        search.find_hits(row)
    print(f"One keyword in {len(rows[1::2])} cached rows: {time.process_time() - began:.2f} CPU s")


if __name__ == "__main__":
    main()
