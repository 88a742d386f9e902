"""`entendre lm`: train, mix and measure n-gram language models."""

import json
import logging
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from entendre.errors import InputError
from entendre.io.files import plain_suffix
from entendre.io.outputs import is_stream

if TYPE_CHECKING:
    from entendre.lm import NgramModel
    from entendre.lm.text import Sentences

app = typer.Typer(name="lm", help="Train, mix and measure n-gram language models.", no_args_is_help=True)

_log = logging.getLogger(__name__)

Texts = Annotated[list[Path], typer.Argument(metavar="TEXT...", help="UTF-8, one sentence a line; may be gzip or xz.")]
Output = Annotated[
    Path, typer.Option("--output", "-o", help="An ARPA file (.arpa or .lm, then perhaps .gz or .xz), or a folder.")
]
Normalise = Annotated[
    str | None,
    typer.Option(metavar="LANGUAGE", help="Split sentences, drop case and punctuation, and read numbers out."),
]
Prune = Annotated[float, typer.Option(min=0, help="Drop n-grams worth less than this share of perplexity; try 1e-7.")]
VocabularySize = Annotated[int | None, typer.Option(min=1, help="Keep the likeliest words; the rest become <unk>.")]


@app.command()
def train(
    texts: Texts,
    output: Output,
    order: Annotated[int, typer.Option(help="The longest n-gram, from 1 to 6.")] = 3,
    characters: Annotated[bool, typer.Option("--characters", help="Model characters instead of words.")] = False,
    normalise: Normalise = None,
    cutoff: Annotated[
        list[int] | None,
        typer.Option(
            min=0, metavar="N", help="Drop bigrams seen this often or less. Repeat for trigrams and up; the last holds."
        ),
    ] = None,
    prune: Prune = 0.0,
    vocabulary_size: VocabularySize = None,
) -> None:
    """Estimate a modified Kneser-Ney model. An output with no ARPA suffix is a compact, memory-mapped folder."""
    from entendre.lm import estimate, likeliest_words
    from entendre.lm.kneser_ney import check_order
    from entendre.lm.sources import read_corpus
    from entendre.runtime.progress import working

    check_order(order)
    with working("Reading the text"):
        text = read_corpus(texts, normalise, characters)
    with working("Estimating the model"):
        vocabulary = likeliest_words([estimate(text, 1)], [1], vocabulary_size) if vocabulary_size else None
        model = estimate(text, order, vocabulary=vocabulary, cutoffs=cutoff or ()).pruned(prune)
    _write(model, output)


@app.command()
def mix(
    models: Annotated[list[Path], typer.Argument(metavar="MODEL...", help="ARPA files or compact folders.")],
    output: Output,
    dev: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Text to fit the weights on.")] = None,
    weight: Annotated[
        list[float] | None, typer.Option(metavar="X", help="Instead of --dev: one for each model, in order.")
    ] = None,
    normalise: Normalise = None,
    lower_case: Annotated[bool, typer.Option("--lower-case", help="Put the models' words in lower case.")] = False,
    prune: Prune = 0.0,
    vocabulary_size: VocabularySize = None,
) -> None:
    """Mix models into one back-off model. With one model, convert or prune it."""
    from entendre import lm
    from entendre.runtime.progress import track, working

    if (dev and weight) or (len(models) > 1 and not (dev or weight)):
        raise InputError("give either --dev TEXT, to fit the weights, or one --weight for each model")
    sentences = _sentences(dev or [], normalise)
    parts = [lm.load_lm(path) for path in track(models, "Reading the models")]
    if lower_case:
        parts = [part.lower_cased() for part in parts]
    weights = weight or lm.fit_weights(parts, sentences)
    with working("Mixing the models"):
        mixture = lm.mix(parts, weights=weights)
        if vocabulary_size:
            mixture = mixture.within(lm.likeliest_words([mixture], [1], vocabulary_size))
        mixture = mixture.pruned(prune)
    _write(mixture, output)
    for path, share in zip(models, weights, strict=True):
        print(f"{share / sum(weights):.4f}\t{path}")


@app.command()
def perplexity(
    model: Annotated[Path, typer.Argument(help="An ARPA file or a compact folder.")],
    texts: Texts,
    normalise: Normalise = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure perplexity, and the share of tokens that are out of the vocabulary (OOV)."""
    from entendre.lm import load_lm

    sentences = _sentences(texts, normalise)
    measured = load_lm(model).perplexity(sentences)
    if as_json:
        print(json.dumps(asdict(measured)))
    else:
        print(f"perplexity {measured.perplexity:.2f} ({measured.perplexity_with_oov:.2f} with OOVs)")
        print(f"OOV rate {measured.oov_rate:.2%} of {measured.tokens:,} tokens in {measured.sentences:,} sentences")


def _sentences(paths: Iterable[Path], language: str | None) -> "Sentences":
    from entendre.lm.sources import read_sentences

    return [sentence for path in paths for sentence in read_sentences(path, language)]


def is_arpa(output: Path) -> bool:
    return plain_suffix(output) in (".arpa", ".lm") or is_stream(output)


def _write(model: "NgramModel", output: Path) -> None:
    from entendre.runtime.progress import working

    counts = ", ".join(f"{count:,} {length}-grams" for length, count in enumerate(model.ngram_counts, 1))
    with working(f"Writing {output}: {counts}"):
        (model.write_arpa if is_arpa(output) else model.save)(output)
