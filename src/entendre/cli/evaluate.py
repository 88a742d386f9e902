"""`entendre eval` and `entendre tune`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from entendre.cli import scoring_options
from entendre.cli.decoding_options import ChannelOption, ConversationOption, ReferenceTimeOption

if TYPE_CHECKING:
    from entendre.evaluate.tradeoff import OperatingPoint

app = typer.Typer()

ModelFolder = Annotated[Path, typer.Argument(help="A model folder.")]
Manifest = Annotated[Path, typer.Argument(help="Audio with its text, intents or slots.")]

_ERRORS_SHOWN = 20


# The levels after the first one of `--snr 6 12 18` arrive as extra arguments.
@app.command("eval", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def evaluate(
    context: typer.Context,
    model: ModelFolder,
    manifest: Annotated[Path, typer.Argument(help="Labelled audio, or typed sentences in any format of examples.")],
    noise: Annotated[Path | None, typer.Option(metavar="FILE", help="A recording of noise to mix in.")] = None,
    snr: Annotated[list[float] | None, typer.Option(metavar="DB...", help="Default: 6 to 24 in steps of 3.")] = None,
    threshold: Annotated[float | None, typer.Option(help="From 0 to 1: higher rejects more.")] = None,
    channel: ChannelOption = None,
    reference_time: ReferenceTimeOption = None,
    conversation: ConversationOption = False,
    tier: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A tier of an ELAN or TextGrid file.")] = None,
    greedy: Annotated[bool, typer.Option("--greedy", help="Use neither the domain nor the n-gram model.")] = False,
    convention: scoring_options.ConventionName = "default",
    exact: scoring_options.Exact = False,
    normalised: scoring_options.Normalised = False,
    ignore_fillers: scoring_options.IgnoreFillers = False,
    tone_marks: scoring_options.ToneMarks = "",
    by_concept: scoring_options.ByConcept = False,
    by_speaker: scoring_options.BySpeaker = False,
    by_channel: scoring_options.ByChannel = False,
    by_threshold: Annotated[
        bool, typer.Option("--by-threshold", help="Show false accepts and false rejects over the thresholds.")
    ] = False,
    leave_out: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="Remove a value, or SLOT=VALUE, from the domain. Implies --by-threshold."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an SVG plot of --by-threshold, which it implies.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with rates as fractions.")] = False,
) -> None:
    """Measure a model's accuracy and speed, and list its errors."""
    import entendre
    from entendre import evaluate as evaluating
    from entendre.scoring import build_conventions, print_groups, print_scores
    from entendre.scoring.table import print_table

    try:
        levels = [*(snr or ()), *map(float, context.args)]
    except ValueError:
        raise typer.BadParameter(f"unexpected: {' '.join(context.args)}") from None
    conventions = build_conventions(
        convention, exact=exact, normalised_values=normalised, ignore_fillers=ignore_fillers, tone_marks=tone_marks
    )
    group_keys = ["speaker"] * by_speaker + ["channel"] * by_channel
    loaded = entendre.load(model).customised(
        threshold=threshold, channel=channel, reference_time=reference_time, conversation=conversation
    )
    found = evaluating.evaluate(
        loaded.greedy() if greedy else loaded,
        manifest,
        noise,
        levels,
        tier or (),
        conventions,
        leave_out=leave_out or (),
        by_threshold=by_threshold or bool(plot),
    )
    for failure in found.failures:
        print(f"error: {failure}", file=sys.stderr)
    if as_json:
        groups = {f"{key}s": found.clean.group_by(key) for key in group_keys}
        print(json.dumps(found.to_dict() | groups, ensure_ascii=False))
    else:
        print_scores(found.clean, by_concept=by_concept)
        for key in group_keys:
            print_groups(found.clean, key)
        speed = found.audio_seconds / found.seconds
        unit = f"clip, {speed:.0f} times real time" if found.audio_seconds else "sentence"
        print(f"\n{1000 * found.seconds / found.clean.utterances:.0f} ms a {unit}\n")
        if means := found.noise_means():
            rows = {f"{level:g} dB": [scores.get(name) or 0 for name in means] for level, scores in found.noisy.items()}
            rows["mean"] = list(means.values())
            headings = ["noise", *(name.replace("_", " ") for name in means)]
            print_table(headings, ([label, *(f"{100 * rate:.2f}" for rate in rates)] for label, rates in rows.items()))
            print()
        for name, points in found.get_named_curves().items():
            _print_curve(name, points, found.threshold)
        for shown in found.list_errors()[:_ERRORS_SHOWN]:
            print(f"{shown['id']}\n  expected: {_described(shown['reference'])}")
            print(f"  found:    {_described(shown['hypothesis'] or {})}")
            if shown["rejection_reason"]:
                print(f"  rejected: {shown['rejection_reason']}")
    if plot:
        found.write_plot(plot)
    if found.failures:
        raise typer.Exit(2)


def _print_curve(name: str, points: "list[OperatingPoint]", threshold: float) -> None:
    from entendre.scoring.table import print_table

    print(f"{name}: % of {points[0].out_of_domain} rows outside the domain and of {points[0].in_domain} inside")
    rows = (
        [
            f"{point.threshold:g}{' (in use)' * (point.threshold == threshold)}",
            *("-" if rate is None else f"{100 * rate:.2f}" for rate in point.compute_rates().values()),
        ]
        for point in points
    )
    print_table(["threshold", "false accepts", "false rejects", "wrong commands"], rows)
    print()


def _described(side: dict[str, Any]) -> str:
    slots = " ".join(f"{name}={value!r}" for name, value in side.get("concepts", ()))
    return "  ".join(filter(None, [side.get("intent"), slots, side.get("text") and repr(side["text"])])) or "nothing"


@app.command()
def tune(
    model: ModelFolder,
    manifest: Manifest,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="Where to save the tuned model.")],
) -> None:
    """Fit the search's weights to development data."""
    import entendre
    from entendre.evaluate import tune_model
    from entendre.model.directory import check_target
    from entendre.scoring import print_scores

    check_target(output)
    for title, scores in zip(("Before", "After"), tune_model(entendre.load(model), manifest, output), strict=True):
        print_scores(scores, title)
