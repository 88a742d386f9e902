"""`entendre distill`."""

from pathlib import Path
from typing import Annotated

import typer

from entendre.cli.ray_option import Ray, TakesRay

app = typer.Typer()


@app.command(cls=TakesRay)
def distill(
    model: Annotated[Path, typer.Argument(help="The large model, which teaches.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The small model's folder.")],
    audio: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Recordings: a manifest or a folder; may repeat.")
    ] = None,
    noise: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A recording of background noise; may repeat.")
    ] = None,
    base: Annotated[str | None, typer.Option(help="The student's pretrained encoder; Whisper tiny by default.")] = None,
    hours: Annotated[float | None, typer.Option(help="Of augmented speech; more is slower and better.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For the sentences, noise and training.")] = 0,
    ray: Ray = None,
) -> None:
    """Make a small, fast model from a large one, with synthetic speech and any recordings that you have."""
    from entendre.distill import job

    size = job.HOURS if hours is None else hours
    print(
        job.distill(
            model, output, audio or (), noise or (), base=base or job.STUDENT, hours=size, seed=seed, ray=ray
        ).summary()
    )
