"""The `entendre` command."""

import io
import logging
import os
import sys

import typer

from entendre.cli import (
    align,
    build,
    cache,
    data,
    distill,
    evaluate,
    g2p,
    keywords,
    listen,
    lm,
    rank,
    run,
    score,
    serve,
    tag,
    train,
)
from entendre.cli.output_guard import guard_outputs
from entendre.cli.threads_option import add_threads_option
from entendre.errors import EntendreError, InputError, OutputIsInputError, is_out_of_memory
from entendre.runtime.terminal import EscapingWriter

app = typer.Typer(
    help="Speech in; words, intent and slots out. Offline, on a CPU.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _module in (build, run, evaluate, listen, serve, train, distill, align, keywords, rank, tag):
    add_threads_option(_module.app)
for _module in (
    build,
    run,
    evaluate,
    listen,
    serve,
    train,
    distill,
    align,
    keywords,
    rank,
    score,
    data,
    lm,
    tag,
    g2p,
    cache,
):
    app.add_typer(guard_outputs(_module.app))


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from entendre.runtime.progress import console  # prints above any progress bar

        console.print(f"{'warning: ' if record.levelno == logging.WARNING else ''}{record.getMessage()}")


def main() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)  # whatever the locale
    sys.stderr = EscapingWriter(sys.stderr)
    if sys.stdout.isatty():
        sys.stdout = EscapingWriter(sys.stdout)
    log = logging.getLogger("entendre")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [_Messages()], False
    try:
        app(prog_name="entendre")
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (EntendreError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError | OutputIsInputError) else 1)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        print("error: not enough memory; close other programs, or use a smaller model", file=sys.stderr)
        sys.exit(1)
