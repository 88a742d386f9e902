"""Aligning a recording with text: forced, for an exact transcript, or loose, for a text that matches in parts."""

from entendre.align.alignment import Alignment, align, align_scores
from entendre.align.forced import force_align
from entendre.align.output import unmatched_path, write_alignment, write_utterances
from entendre.align.script import read_script
from entendre.align.transcripts import align_transcript

__all__ = [
    "Alignment",
    "align",
    "align_scores",
    "align_transcript",
    "force_align",
    "read_script",
    "unmatched_path",
    "write_alignment",
    "write_utterances",
]
