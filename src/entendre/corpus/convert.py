"""From corpus files to other corpus files."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from entendre.corpus.copies import merge_document_copies
from entendre.corpus.entries import ReadOptions
from entendre.corpus.formats.kaldi import write_kaldi
from entendre.corpus.formats.lhotse import write_lhotse
from entendre.corpus.formats.nemo import write_nemo
from entendre.corpus.manifest import Row, write_manifest
from entendre.corpus.read import read_rows
from entendre.corpus.row_output import get_row_kind, write_rows
from entendre.corpus.split import assign_splits
from entendre.errors import InputError
from entendre.io.outputs import check_not_input, check_output_file

_log = logging.getLogger(__name__)

_EXPORTERS = {"kaldi": write_kaldi, "nemo": write_nemo, "lhotse": write_lhotse}


def import_corpora(
    sources: Sequence[Path],
    output: Path,
    options: ReadOptions,
    *,
    tiers: Sequence[str] = (),
    on_error: Callable[[InputError], object] | None = None,
) -> int:
    """Write all the rows of `sources` as one manifest, and count them."""
    check_output_file(output, *sources, kind=get_row_kind(output))
    counts: Counter[str] = Counter()

    def rows() -> Iterator[Row]:
        first_sources: dict[str, Path] = {}
        for source in sources:
            for row in read_rows(source, bool(options.audio_folder), tiers=tiers, options=options, on_error=on_error):
                if len(sources) > 1 and row.audio is None and row.id.isdecimal():  # each file numbers its own rows
                    row.id = f"{source.name}-{row.id}"
                if len(sources) > 1 and first_sources.setdefault(row.id, source) != source:
                    row.id = f"{source.as_posix()}-{row.id}"
                counts["all"] += 1
                counts["without audio"] += row.audio is None
                yield row
        if not counts:
            raise InputError(f"{', '.join(map(str, sources))}: no utterances were found")

    write_rows(merge_document_copies(rows()) if len(sources) > 1 else rows(), output)
    if counts["without audio"]:
        _log.info("Rows without audio: %d. If they have recordings, --audio names the folder.", counts["without audio"])
    return counts["all"]


def export_corpus(corpus: Path, output: Path, toolkit: str, *, tiers: Sequence[str] = ()) -> None:
    """Write a corpus as "kaldi", "nemo" or "lhotse" reads it."""
    check_not_input(output, corpus)
    _EXPORTERS[toolkit](read_rows(corpus, tiers=tiers), output)


def split_corpus(
    corpus: Path, folder: Path, shares: Mapping[str, float], *, seed: int = 0, tiers: Sequence[str] = ()
) -> dict[Path, int]:
    """Write train.jsonl and a manifest for each share, and count their rows. The rows are not held in memory."""
    paths = {name: folder / f"{name}.jsonl" for name in ("train", *shares)}
    if existing := next((path for path in paths.values() if path.exists()), None):
        raise InputError(f"{existing}: exists, and may be a split that results depend on; name another folder")
    parts = assign_splits(read_rows(corpus, needs_audio=False, tiers=tiers), shares, seed)
    for name, path in paths.items():
        rows = read_rows(corpus, needs_audio=False, tiers=tiers)
        write_manifest((row for row, part in zip(rows, parts, strict=True) if part == name), path)
    return {path: parts.count(name) for name, path in paths.items()}
