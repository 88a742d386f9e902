"""Writing tiers to an ELAN or TextGrid file, together with everything that the user's own file holds."""

from collections.abc import Collection
from pathlib import Path, PureWindowsPath

from entendre.audio.read import audio_duration
from entendre.corpus.formats.elan import ElanDocument
from entendre.corpus.formats.elan_writer import ElanWriter, Span, compute_edit_checksum
from entendre.corpus.formats.textgrid import read_textgrid_tiers, textgrid_text
from entendre.corpus.formats.tiers import IntervalIndex, TierFile, Tiers
from entendre.errors import EmptyResultError, InputError
from entendre.io.file_kinds import FileKind, get_named_kind
from entendre.io.files import is_same_file, protect_output
from entendre.io.outputs import GeneratedFiles, check_not_input, check_output_file, is_stream, open_output

TIER_KINDS = (FileKind.ELAN, FileKind.TEXTGRID)
_SUFFIXES = {FileKind.ELAN: ".eaf", FileKind.TEXTGRID: ".TextGrid"}


def read_tier_file(path: Path) -> TierFile:
    is_elan = get_named_kind(path) is FileKind.ELAN
    return ElanDocument.read(path).read_tiers() if is_elan else read_textgrid_tiers(path)


class TierOutput:
    """The file for one recording. Creating this refuses a `target` whose content would be lost.

    It is a copy of `document`, the file that the user gave, or else of a file of the recording's name beside it.
    """

    def __init__(
        self,
        target: Path | None,
        kind: FileKind,
        audio: Path | None,
        document: Path | None,
        *,
        finds_sibling: bool = True,
    ) -> None:
        self._target, self._kind, self._audio = target, kind, audio
        if target and document:
            check_not_input(target, document)
        sibling = audio.with_suffix(_SUFFIXES[kind]) if audio and finds_sibling else None
        self._source = document if document and get_named_kind(document) is kind else None
        if not self._source and sibling and sibling.is_file() and not _is_replaceable_draft(sibling, target):
            self._source = sibling
        self._copied_tiers = read_tier_file(document).tiers if document and not self._source else {}
        self._elan_writer = self._open_elan_writer() if kind is FileKind.ELAN else None
        if target and self._source and not self._elan_writer:
            check_not_input(target, self._source)

    def _open_elan_writer(self) -> ElanWriter:
        """A target that holds a person's work is continued, unless its source has changed too."""
        earlier = self._read_earlier_output()
        if self._target and self._source and is_same_file(self._target, self._source):
            if not (earlier and earlier.record):
                check_not_input(self._target, self._source)
            return ElanWriter(earlier, is_copy=False)
        source = ElanDocument.read(self._source) if self._source else None
        if earlier and not source and not self._copied_tiers:
            return ElanWriter(earlier, is_copy=False)
        if earlier and earlier.record and compute_edit_checksum(earlier) != earlier.record.source_checksum:
            if not source or compute_edit_checksum(source) == earlier.record.source_checksum:
                self._copied_tiers = {}
                return ElanWriter(earlier, is_copy=False)
            if compute_edit_checksum(source) != compute_edit_checksum(earlier):
                raise InputError(
                    f"{self._target}: has corrections that {self._source} lacks, and that file has changed too; "
                    "write to another name"
                )
        return ElanWriter(source)

    def _read_earlier_output(self) -> ElanDocument | None:
        """The target, if it is an ELAN file about the same recording."""
        if not (self._target and self._audio and self._target.is_file()) or is_stream(self._target):
            return None
        try:
            with protect_output(None):
                document = ElanDocument.read(self._target)
        except InputError:
            return None
        stems = {PureWindowsPath(name).stem for name in document.list_recordings()}
        return document if self._audio.stem in stems else None

    @property
    def participant_count(self) -> int:
        return self._elan_writer.participant_count if self._elan_writer else 0

    def find_locked_intervals(self, name: str, new_spans: Collection[Span]) -> IntervalIndex:
        """See `ElanWriter`. A TextGrid keeps all its tiers, and gets new ones."""
        return self._elan_writer.find_locked_intervals(name, new_spans) if self._elan_writer else IntervalIndex(())

    def format(self, tiers: Tiers) -> str:
        if self._target and self._target.is_file() and not is_stream(self._target) and not any(tiers.values()):
            raise EmptyResultError(f"{self._target}: the result is empty, so the earlier file is kept")
        if self._elan_writer:
            directory = self._target.parent if self._target else Path()
            return self._elan_writer.format(tiers, self._audio, directory, self._copied_tiers)
        duration = audio_duration(self._audio) if self._audio else 0.0
        copied = {name: [item for item in tier if item.text] for name, tier in self._copied_tiers.items()}
        return textgrid_text(tiers, duration, self._source, copied)

    def write(self, tiers: Tiers) -> None:
        assert self._target
        with open_output(self._target, self._kind) as file:
            file.write(self.format(tiers))


def _is_replaceable_draft(path: Path, target: Path | None) -> bool:
    """Whether `path` is the unchanged output of an earlier run into the recording's own directory."""
    return bool(target and is_same_file(path, target) and GeneratedFiles(path.parent).is_unchanged(path))


def open_tier_output(
    target: Path, recordings: Collection[tuple[Path | None, Path | None]], *, finds_sibling: bool = True
) -> TierOutput | None:
    """The output that `target`'s extension selects, if it has tiers. `recordings` are (audio, document) pairs."""
    if (kind := get_named_kind(target)) is None or kind not in TIER_KINDS:
        return None
    check_output_file(target, kind=kind)
    if len({audio for audio, _ in recordings}) != 1:
        raise InputError(f"{target}: {kind} describes one recording; give one at a time, or write .csv or .jsonl")
    documents = [document for _, document in recordings if document]
    newest = max(documents, key=lambda path: path.stat().st_mtime_ns, default=None)
    return TierOutput(target, kind, next(iter(recordings))[0], newest, finds_sibling=finds_sibling)
