"""`entendre listen`."""

import json
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from entendre.cli.decoding_options import ConversationOption, ReadableOption, ReferenceTimeOption
from entendre.errors import InputError
from entendre.records import Result

if TYPE_CHECKING:
    from entendre.model.events import Event

app = typer.Typer()


@app.command()
def listen(
    model: Annotated[Path, typer.Argument(help="A model folder.")],
    source: Annotated[
        str | None,
        typer.Argument(metavar="[-]", help="- for 16-bit PCM or WAV on stdin; the default when it is piped."),
    ] = None,
    rate: Annotated[int, typer.Option(metavar="HZ", help="The sample rate of raw PCM or the microphone.")] = 16_000,
    channels: Annotated[int, typer.Option(metavar="N", help="The channel count of raw PCM or the microphone.")] = 1,
    channel: Annotated[int | None, typer.Option(metavar="N", help="Decode only this channel, counted from 0.")] = None,
    threshold: Annotated[float | None, typer.Option(help="From 0 to 1: higher rejects more.")] = None,
    reference_time: ReferenceTimeOption = None,
    conversation: ConversationOption = False,
    readable: ReadableOption = None,
    wake_word: Annotated[str | None, typer.Option(metavar="PHRASE", help="It must precede each command.")] = None,
    partial_results: Annotated[bool, typer.Option("--partial-results", help="Show words as they come.")] = False,
    endpoint_timeout_s: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The silence that ends an utterance. Default: by its words.")
    ] = None,
    events: Annotated[bool, typer.Option("--events", help="Print the WebSocket's events, not just results.")] = False,
) -> None:
    """Understand live speech from the microphone or from stdin, until it ends or Ctrl-C."""
    import entendre
    from entendre.audio.live import PcmReader, open_stdin_pcm, read_microphone_pcm
    from entendre.audio.samples import check_channel

    if source not in (None, "-"):
        raise InputError(f"{source}: listen takes the microphone, or - for stdin; for a file, use `entendre run`")
    loaded = entendre.load(model).customised(
        threshold=threshold,
        channel=channel,
        conversation=conversation,
        reference_time=reference_time,
        readable=readable,
    )
    loaded.warm_up()
    if source or not stat.S_ISCHR(os.fstat(0).st_mode):  # a terminal, or the null device of a service
        rate, width, channels, chunks = open_stdin_pcm(rate, channels)
    else:
        width, chunks = 2, read_microphone_pcm(rate, channels)
    pcm = PcmReader(width, channels)
    check_channel(channel or 0, channels)
    stream = loaded.stream(
        rate, wake_word=wake_word, partial_results=partial_results, endpoint_timeout_s=endpoint_timeout_s
    )
    stream.feed(pcm.feed_channels(b""))  # its shape gives the channel count
    print_event = _print_json if events else _print_to_terminal if sys.stdout.isatty() else _print_row
    with suppress(KeyboardInterrupt):  # half a command can be another command, so Ctrl-C does not finish the stream
        for chunk in chunks:
            for event in stream.feed(pcm.feed_channels(chunk)):
                print_event(event)
        for event in stream.finish():
            print_event(event)


def _print_json(event: "Event") -> None:
    from entendre.model.events import serialise_event

    print(json.dumps(serialise_event(event), ensure_ascii=False), flush=True)


def _print_row(event: "Event") -> None:
    from entendre.model.events import PartialResult

    if isinstance(event, Result):
        print(json.dumps(event.to_dict(), ensure_ascii=False), flush=True)
    elif isinstance(event, PartialResult):
        _print_json(event)


def _print_to_terminal(event: "Event") -> None:
    """A partial result or a wake word occupies the last line, until the next event replaces it."""
    from rich.control import Control, ControlType
    from rich.text import Text

    from entendre.cli.display import console, print_result
    from entendre.model.events import PartialResult, WakeWordDetected

    console.control(Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2)))
    if isinstance(event, Result):
        if event.superseded_result_id:
            console.print(Text(f"replacing {event.superseded_result_id}:", "dim"))
        print_result(event)
    elif isinstance(event, PartialResult | WakeWordDetected):
        text = event.text if isinstance(event, PartialResult) else "(wake word)"
        console.print(Text(text[-(console.width // 2) :], "dim"), end="")  # a character may be two cells wide
