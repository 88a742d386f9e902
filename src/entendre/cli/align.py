"""`entendre align`."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
_log = logging.getLogger(__name__)


@app.command()
def align(
    model: Annotated[Path, typer.Argument(help="A model folder.")],
    audio: Annotated[Path, typer.Argument(help="A recording of any length.")],
    text: Annotated[Path, typer.Argument(help="Plain text, a saved web page, subtitles, or an ELAN or TextGrid file.")],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The file to write: .jsonl, .TextGrid, .eaf, .csv, .srt, .vtt or .ctm."),
    ],
    forced: Annotated[bool, typer.Option("--forced", help="The text is exact: place every word and phone.")] = False,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="The ELAN or TextGrid tier that holds the transcript.")
    ] = None,
) -> None:
    """Give the times of a text's words in a recording. Without --forced, only where the two match."""
    from entendre.audio.read import find_damage

    _write_alignment(model, audio, text, output, forced, tier)
    if damage := find_damage(audio):
        print("\n".join(f"error: {audio}: {span}" for span in damage), file=sys.stderr)
        raise typer.Exit(2)


def _write_alignment(model: Path, audio: Path, text: Path, output: Path, forced: bool, tier: list[str] | None) -> None:
    from entendre import align as aligner
    from entendre.model.directory import read_settings
    from entendre.model.model import Model

    script = aligner.read_script(text, tier or (), read_settings(model).language)
    if forced:
        utterances = aligner.align_transcript(Model(model), audio, text, tier or ())
        aligner.write_utterances(utterances, audio, output, text)
        confidences = [word.confidence for utterance in utterances for word in utterance.words]
        mean_confidence = sum(confidences) / len(confidences)
        _log.info("Wrote %d words to %s, with a mean confidence of %.2f", len(confidences), output, mean_confidence)
        return
    alignment = aligner.align(Model(model), audio, script)
    aligner.write_alignment(alignment, audio, output, text)
    if not alignment.stretches:
        cause = f"nothing in {text} matches the speech in {audio}" if alignment.sounds else f"{audio} holds no speech"
        _log.warning("%s, so %s is empty", cause, output)
        return
    _log.info(
        "Wrote %d stretches (%.1f s) to %s. Unmatched: %d of %d words and %.1f s of speech, listed in %s",
        len(alignment.stretches),
        sum(stretch.end - stretch.start for stretch in alignment.stretches),
        output,
        sum(map(len, alignment.unmatched_text())),
        len(script),
        sum(end - start for start, end in alignment.unmatched_speech()),
        aligner.unmatched_path(output),
    )
