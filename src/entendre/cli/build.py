"""`entendre build` and `entendre demo`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

Base = Annotated[
    str | None,
    typer.Option(metavar="NAME_OR_MODEL", help="A pretrained recogniser or a model folder. Default: Parakeet."),
]


_REPORT_ROWS = 10


class NluMode(StrEnum):
    grammar = "grammar"
    statistical = "statistical"


@app.command()
def build(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model folder to write.")],
    domain: Annotated[
        list[Path] | None,
        typer.Argument(help="Files and directories of templates, lists and examples. Without any: a transcriber."),
    ] = None,
    base: Base = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Default: the domain's, or en.")] = None,
    text: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Text to adapt an open model to.")] = None,
    threshold: Annotated[float, typer.Option(help="From 0 to 1: higher rejects more.")] = 0.5,
    nlu: Annotated[
        NluMode, typer.Option(help="With statistical, templates also serve as examples, so paraphrases are understood.")
    ] = NluMode.grammar,
    text_encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="A pretrained text encoder or its folder. Default: by language.")
    ] = None,
) -> None:
    """Make a model from files of sentences, with no audio."""
    from entendre import build as building
    from entendre.cli.display import console, print_sentence

    built = building.build(domain, output, base, language, text or (), threshold, nlu.value, text_encoder)
    console.print(f"Built {output} on {built.base}, for the language {built.language}.")
    if built.sentences:
        console.print(f"Sentences: {built.sentences}")
    for kind, names in (("Intents", built.intents), ("Slots", built.slots), ("Lists", built.lists)):
        if names:
            console.print(f"{kind} ({len(names)}): {', '.join(names[:12])}{', …' * (len(names) > 12)}")
    if built.samples:
        console.print("For example:")
    for tokens in built.samples:
        print_sentence(tokens)
    if report := built.report:
        console.print(f"Cross-validated intent accuracy: {report.accuracy:.1%} of {report.example_count} examples")
        for intent, predicted, count in report.confusions[:_REPORT_ROWS]:
            console.print(f"  {intent} is taken for {predicted}: {count}")
        if report.suspects:
            console.print(f"Examples that may be mislabelled ({len(report.suspects)}):")
        for location, sentence, intent, predicted in report.suspects[:_REPORT_ROWS]:
            console.print(f"  {location}: {sentence!r} is under {intent}, but resembles {predicted}")


@app.command()
def demo(base: Base = None) -> None:
    """Build a small home domain, and understand a few clips of synthetic speech."""
    import entendre
    from entendre.cli.display import console, print_result
    from entendre.io.files import get_cache_directory

    source, folder = Path(entendre.__file__).with_name("demo"), get_cache_directory() / "demo"
    build(folder, [source / "home.yaml"], base)
    model = entendre.load(folder)
    console.print("\nSynthetic speech; the last clip is no command of this domain:")
    for clip in sorted(source.glob("*.opus")):
        print_result(model.understand(clip))
    console.print("\nA conversation, typed; each turn keeps what the earlier ones gave:")
    state = None
    for turn in ("dim the kitchen lights to ten percent", "no, twenty", "sorry, the bedroom"):
        print_result(result := model.parse(turn, conversation=True, dialogue_state=state))
        state = result.dialogue_state
    console.print(f"\nNext, try a recording of your own: entendre run {folder} FILE")
    console.print(f"Or start your domain from {source / 'home.yaml'} or {source / 'table-booking'}")
