"""A recipe's results, as a table and as files for `entendre score`."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from entendre.corpus import Row, write_manifest
from entendre.records import Result
from entendre.scoring import Scores

_COLUMNS = {
    "concept_error_rate": "Concept error",
    "concept_value_error_rate": "Concept-value error",
    "command_accuracy": "Command accuracy",
    "word_error_rate": "Word error",
}


@dataclass(frozen=True)
class ChainResult:
    """One chain, trained with one seed and decoded in one way."""

    chain: str
    decoding: str
    seed: int
    scores: Scores
    has_words: bool = True  # a model in star mode does not write the words outside concepts
    hypotheses: Sequence[Result] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"chain": self.chain, "decoding": self.decoding, "seed": self.seed, **self.scores.to_dict()}


def format_transcripts(references: Sequence[Row], results: Sequence[ChainResult]) -> dict[str, str]:
    """Return the references and each decoding's hypotheses as JSON Lines, by file name."""
    if not references:
        return {}
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "results.references.jsonl")
        write_manifest((row.model_copy(update={"audio": None}) for row in references), path)
        documents = {path.name: path.read_text(encoding="utf-8")}
    for result in results:
        lines = (json.dumps(hypothesis.to_dict(), ensure_ascii=False) + "\n" for hypothesis in result.hypotheses)
        documents[f"results.{'greedy' if result.decoding == 'greedy' else 'ngram'}.jsonl"] = "".join(lines)
    return documents


def format_results_table(results: Sequence[ChainResult], split: str) -> str:
    """Markdown, with a row for each chain and way of decoding."""
    if not results:
        return "There is neither a test set nor a dev set, so nothing was measured.\n"
    groups: dict[tuple[str, str], list[ChainResult]] = {}
    for result in results:
        groups.setdefault((result.chain, result.decoding), []).append(result)
    metrics = [name for name in _COLUMNS if any(name in result.scores.measures for result in results)]
    rows = [["Chain", "Decoding", *(_COLUMNS[name] for name in metrics)], ["---"] * (2 + len(metrics))]
    for (chain, decoding), group in sorted(groups.items(), key=lambda item: item[0][1] != "greedy"):
        rows.append(
            [chain.replace("*", r"\*").replace("|", r"\|"), decoding, *(_format_cell(group, name) for name in metrics)]
        )
    seeds = len({result.seed for result in results})
    spread = f": the mean of {seeds} seeds ± their standard deviation" if seeds > 1 else ""
    caption = f"Percent on {split}{spread}, with 95% intervals over the utterances."
    return "\n".join([caption, "", *(f"| {' | '.join(row)} |" for row in rows), ""])


def _format_cell(group: list[ChainResult], metric: str) -> str:
    if metric not in group[0].scores.measures or (metric == "word_error_rate" and not group[0].has_words):
        return ""
    measures = [result.scores.measures[metric] for result in group]
    pooled = replace(measures[0], counts=np.sum([measure.counts for measure in measures], axis=0))
    spread = f" ± {100 * np.std([measure.value for measure in measures], ddof=1):.1f}" if len(group) > 1 else ""
    return "{:.1f}{} ({:.1f} to {:.1f})".format(100 * pooled.value, spread, *(100 * end for end in pooled.interval))
