"""`--ray [ADDRESS]`, for the commands that can spread their work."""

import re
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

Ray = Annotated[
    str | None,
    typer.Option(metavar="[ADDRESS]", help="Spread the work with Ray: over this machine, or the cluster at ADDRESS."),
]

_ADDRESS = re.compile(r"local|auto|ray://.+|.+:\d+")


class TakesRay(TyperCommand):
    """Lets `--ray` stand alone: Typer has no option whose value may be left out."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        completed = [
            "--ray=local" if word == "--ray" and not _ADDRESS.fullmatch(following) else word
            for word, following in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, completed)
