"""`entendre serve`."""

from pathlib import Path
from typing import Annotated

import typer

from entendre.errors import require_extra
from entendre.serve.options import ServerOptions

app = typer.Typer()

_DEFAULT = ServerOptions()


@app.command()
def serve(
    model: Annotated[Path, typer.Argument(help="A model folder.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = _DEFAULT.port,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Beyond loopback, it needs a token.")] = _DEFAULT.host,
    token: Annotated[str | None, typer.Option(envvar="ENTENDRE_TOKEN", help="What clients must present.")] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Another site whose pages may call the server.")
    ] = None,
    wyoming: Annotated[
        int | None, typer.Option(metavar="PORT", min=0, max=65535, help="Serve Home Assistant too; 10300 is usual.")
    ] = None,
    expose_wyoming: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where Wyoming listens. It has no authentication.")
    ] = _DEFAULT.wyoming_host,
    home_assistant: Annotated[
        str | None, typer.Option(metavar="URL", help="Fill the lists name, area and floor from this instance.")
    ] = None,
    home_assistant_token: Annotated[
        str | None, typer.Option(envvar="HOME_ASSISTANT_TOKEN", help="An administrator's long-lived access token.")
    ] = None,
    watch: Annotated[
        list[Path] | None,
        typer.Option(metavar="DOMAIN", help="Serve the domain in this file or directory, and follow its edits."),
    ] = None,
    workers: Annotated[int, typer.Option(min=1, help="Requests worked on at once.")] = _DEFAULT.workers,
    queue: Annotated[int, typer.Option(min=1, help="Requests held at once; more get 503.")] = _DEFAULT.queue,
    max_upload_mb: Annotated[float, typer.Option(min=0, help="Larger uploads get 413.")] = _DEFAULT.max_upload_mb,
    max_audio_s: Annotated[float, typer.Option(min=0, help="Longer audio gets 413.")] = _DEFAULT.max_audio_s,
) -> None:
    """Serve a model: a web page, HTTP, OpenAI's transcription API, a WebSocket and Wyoming."""
    options = ServerOptions(
        host=host,
        port=port,
        token=token,
        origins=tuple(origin.rstrip("/") for origin in allow_origin or ()),
        wyoming_port=wyoming,
        wyoming_host=expose_wyoming,
        home_assistant_url=home_assistant,
        home_assistant_token=home_assistant_token,
        watch=tuple(watch or ()),
        workers=workers,
        queue=queue,
        max_upload_mb=max_upload_mb,
        max_audio_s=max_audio_s,
    )
    require_extra(
        "serve",
        "fastapi",
        "fastapi_offline",
        "uvicorn",
        "websockets",
        "python_multipart",
        "prometheus_client",
        "wyoming",
    )
    from entendre.serve import server

    server.serve(model, options)
