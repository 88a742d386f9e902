"""`entendre train`, and `entendre label`, which is its --domain step on its own."""

from pathlib import Path
from typing import Annotated, Any

import typer

from entendre.cli.ray_option import Ray, TakesRay
from entendre.cli.scoring_options import Alphabet
from entendre.errors import InputError
from entendre.io.files import plain_suffix

app = typer.Typer()


def _option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


@app.command(cls=TakesRay)
def train(
    context: typer.Context,
    corpus: Annotated[list[Path], typer.Argument(help="Manifests or other corpora, or one RECIPE.yaml.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The model folder to write.")],
    language: Annotated[str | None, _option("Any language code.", "CODE")] = None,
    alphabet: Alphabet = None,
    dev: Annotated[list[Path] | None, _option("Held-out rows. Default: a tenth of the corpus.", "PATH")] = None,
    base: Annotated[
        str | None,
        _option(
            "A Whisper, Parakeet or wav2vec2 model; a model folder to go on from; or, from scratch, deepspeech2 or "
            "deepspeech2-small. Default: openai/whisper-small.",
            "NAME_OR_MODEL",
        ),
    ] = None,
    domain: Annotated[Path | None, _option("Writes transcripts for rows that have slots and no text.")] = None,
    tier: Annotated[list[str] | None, _option("An ELAN or TextGrid tier to read.", "NAME")] = None,
    text: Annotated[list[Path] | None, _option("Raw text for the n-gram model.", "FILE")] = None,
    lm: Annotated[Path | None, _option("An n-gram model to use as it is.", "ARPA")] = None,
    order: Annotated[int | None, _option("Of the n-gram model. Default: 5, or 6 for letters.", "N")] = None,
    lm_unit: Annotated[str | None, _option("Default: the better on dev.", "words|characters")] = None,
    vocabulary: Annotated[int | None, _option("Keep only the likeliest words.", "N")] = None,
    epochs: Annotated[int | None, _option("Default: by the size of the corpus.", "N")] = None,
    minutes: Annotated[float | None, _option("A time budget for each stage or round of learning.", "N")] = None,
    seed: Annotated[int | None, _option("Default: 0.", "N")] = None,
    layers: Annotated[
        int | None, _option("Encoder layers to use. Default: all, or half for a new language.", "N")
    ] = None,
    tuned_layers: Annotated[int | None, _option("Fine-tune the top N of those layers. Default: 0.", "N")] = None,
    learning_rate: Annotated[float | None, _option("At its peak.", "RATE")] = None,
    processes: Annotated[int | None, _option("Train in several processes: one for each GPU.", "N")] = None,
    star: Annotated[bool | None, typer.Option("--star", help="Learn the words outside concepts as one symbol.")] = None,
    raw: Annotated[
        list[Path] | None, _option("Untranscribed audio to self-train on: a manifest or a folder.", "PATH")
    ] = None,
    teacher: Annotated[str | None, _option("A Whisper model that helps to label the raw audio.", "NAME")] = None,
    schedule: Annotated[str | None, _option("How much raw audio each round takes.", "all|growing")] = None,
    rounds: Annotated[int | None, _option("The most rounds of self-training.", "N")] = None,
    keep: Annotated[float | None, _option("Lower keeps fewer and surer raw clips.", "FRACTION")] = None,
    ray: Ray = None,
    label_lm_unit: Annotated[str | None, _option("--lm-unit for labelling only.", "words|characters")] = None,
    label_vocabulary: Annotated[int | None, _option("--vocabulary for labelling only.", "N")] = None,
    acoustic: Annotated[str | None, _option("A neural network (default), or a GMM-HMM.", "ctc|hmm")] = None,
    lexicon: Annotated[Path | None, _option("HMM: pronunciations.")] = None,
    units: Annotated[str | None, _option("HMM: what words are spelt in.", "letters|phones|half-syllables")] = None,
    phone_map: Annotated[Path | None, _option("HMM: from these phones to those of --base.")] = None,
    mlp: Annotated[bool | None, typer.Option("--mlp/--no-mlp", help="HMM: end with a small network (default).")] = None,
) -> None:
    """Train a model on transcribed speech, or through the stages of a recipe.

    A run that was stopped resumes when the same command is given again.
    """
    from entendre.training.options import TrainOptions, validated

    given = {name: value for name in TrainOptions.model_fields if (value := context.params[name]) is not None}
    if plain_suffix(corpus[0]) in (".yaml", ".yml"):
        if corpus[1:] or any([dev, domain, tier, text, lm, raw, teacher, schedule, rounds, keep, ray]):
            raise InputError(f"{corpus[0]}: a recipe names its own data; only the settings of training can be added")
        from entendre.training.curriculum import train_recipe

        typer.echo(train_recipe(corpus[0], output, given))
        return
    if not language:
        raise InputError("give --language: a code such as en, fr or mdw. It need not be one that Entendre knows")
    options = validated(TrainOptions, given)

    from entendre.training import train as training
    from entendre.training.self_training import SelfTrainingOptions

    self_training = validated(
        SelfTrainingOptions, {name: context.params[name] for name in SelfTrainingOptions.model_fields}
    )
    sources = training.Sources(corpus, dev or (), raw or (), text or (), lm, domain, tier or ())
    training.train(sources, output, options, self_training)


@app.command()
def label(
    manifest: Annotated[Path, typer.Argument(help="Rows with an intent and slots.")],
    domain: Annotated[Path, _option("The sentences that were spoken.")],
    language: Annotated[str, _option("The language of the speech.", "CODE")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The manifest to write.")],
    base: Annotated[str | None, _option("The recogniser, as for `build`.", "NAME_OR_MODEL")] = None,
) -> None:
    """Write tagged transcripts for rows that have labels and no text."""
    from entendre.corpus.row_output import write_rows
    from entendre.training.data import read_checked
    from entendre.training.labels import Labeller

    rows = read_checked({"rows": [manifest]}, needs_text=False)["rows"]
    write_rows(Labeller(domain, language, base).transcribed(rows), output)
