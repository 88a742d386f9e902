"""Demuxing and decoding with PyAV: a file's audio frames, and the points at which data was lost."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import BinaryIO

import av

from entendre.audio.formats import DEMUXERS, HEADERLESS_FORMATS, MAX_CHANNELS
from entendre.audio.layout import MP3_TAG_PREFIXES, FileBytes, get_mp3_frame_size, inspect_layout, skip_mp3_tags
from entendre.errors import InputError, LimitError

UNDECODABLE = "not an audio file that can be decoded, or damaged"

_SEEK_PREROLL_S = 0.5  # lets a decoder's state converge before the first requested sample
_MP3_RESERVOIR_SIZE = 2048  # bytes; a frame's data may begin in earlier frames
_MAX_FRAMING_SIZE = 400  # bytes of Matroska or Ogg framing between two packets; more was skipped as corrupt
_MAX_CONSECUTIVE_DEMUX_ERRORS = 100
_MPEG_DISCONTINUITY_S = 10.0  # as in FFmpeg: a longer jump in an MPEG stream is a new clock, not a gap
_MAX_VALID_GAP_S = {"flac": 0.001, "mpeg": 0.1, "mpegts": 0.1}  # in these formats only lost data leaves a gap
_UNSEEKABLE_FORMATS = ("aac", "ac3", "amr", "asf", "avi", "eac3", "flv", "g722", "mpeg", "mpegts")
_FORMATS_WITH_EXACT_DURATION = ("flac", "nistsphere", "au", "w64")
_FORMATS_WITH_CORRUPTION_FLAG = ("mov", "mpeg", "mpegts")  # the others also flag a short last packet


@dataclass(frozen=True)
class DataLoss:
    """Data is missing before the next frame."""

    duration_s: float = 0.0  # an estimate, where the timestamps do not show it
    only_with_gap: bool = False  # bytes were skipped; they held audio only if the timestamps also jump


class Container:
    """One container in a file. A file has several if it was made by concatenating MP3 or WAV files."""

    def __init__(self, file: BinaryIO, offset: int = 0, format_name: str | None = None) -> None:
        self._data = FileBytes(file)
        self._offset = offset
        options = {"format_whitelist": DEMUXERS, "skip_initial_bytes": str(offset)}
        has_header = self._data.read(offset, 4) in (b"RIFF", b".snd")
        suffix = PurePath(str(getattr(file, "name", ""))).suffix.lower()
        if suffix in HEADERLESS_FORMATS and not has_header:
            format_name, sample_rate = HEADERLESS_FORMATS[suffix]
            options = {"sample_rate": str(sample_rate)} if sample_rate else {}
        if has_header:
            options["max_probe_packets"] = "1"  # the search for compressed audio disguised as PCM takes 5 ms
        if inspect_layout(self._data, "wav", offset).understates_length:
            options["ignore_length"] = "1"
        file.seek(0)
        try:
            self._container = av.open(file, "r", format_name, container_options=options)
        except (av.FFmpegError, OSError) as error:  # OSError: a seek to an offset that a corrupt header gave
            raise InputError(UNDECODABLE) from error
        try:
            self._stream = self._select_stream()
        except InputError:
            self.close()
            raise
        self.format_name = self._container.format.name.split(",")[0]
        self.has_timestamps = self.format_name not in ("aac", "mp3")  # else FFmpeg counts frames at the first rate
        self.max_gap_s = _MPEG_DISCONTINUITY_S if self.format_name in ("mpeg", "mpegts") else math.inf
        self.max_valid_gap_s = _MAX_VALID_GAP_S.get(self.format_name, math.inf)
        self._bit_rate = self._stream.codec_context.bit_rate or 0  # the mean; decoding replaces it by a frame's own
        self._layout = inspect_layout(self._data, self.format_name, offset)
        self.next_offset = self._layout.next_offset  # for MP3, known once `read_frames` has ended
        self.start_time_s = (self._container.start_time or 0) / av.time_base
        self.stated_duration_s = (self._container.duration or 0) / av.time_base
        self.is_seekable = not (self._layout.is_concatenated or self.format_name in _UNSEEKABLE_FORMATS)

    def close(self) -> None:
        self._container.close()

    def is_truncated(self, decoded_duration_s: float) -> bool:
        is_exact = self.format_name in _FORMATS_WITH_EXACT_DURATION
        return self._layout.is_truncated or (is_exact and decoded_duration_s < self.stated_duration_s - 0.01)

    def seek(self, timestamp_s: float) -> bool:
        """Move to shortly before `timestamp_s`. Return whether that succeeded."""
        assert self._stream.time_base
        preroll_s = _SEEK_PREROLL_S
        if self.format_name == "mp3":
            preroll_s += 8 * _MP3_RESERVOIR_SIZE / max(self._bit_rate, 8000)
        try:
            self._container.seek(int(max(timestamp_s - preroll_s, 0) / self._stream.time_base), stream=self._stream)
        except (av.FFmpegError, OSError):
            return False
        return True

    def read_frames(self) -> Iterator[av.AudioFrame | DataLoss]:
        decoder = self._stream.codec_context
        is_mp3 = self.format_name == "mp3" and decoder.name.startswith("mp3")
        has_corruption_flag = self.format_name in _FORMATS_WITH_CORRUPTION_FLAG
        for packet in self._read_packets():
            if isinstance(packet, DataLoss):
                yield packet
                continue
            if is_mp3 and packet.size and get_mp3_frame_size(content := bytes(packet)) != packet.size:
                if content.startswith(MP3_TAG_PREFIXES) and (packet.pos or 0) > self._offset:
                    offset = skip_mp3_tags(self._data, packet.pos or 0)
                    self.next_offset = offset if offset < self._data.size else None
                    return
                yield self._estimate_loss(packet)
                continue
            if has_corruption_flag and packet.is_corrupt:
                yield DataLoss()
            try:
                yield from decoder.decode(packet if packet.size else None)
            except av.EOFError:
                return
            except av.FFmpegError:
                yield self._estimate_loss(packet)

    def _select_stream(self) -> av.AudioStream:
        streams = self._container.streams.audio
        if not streams:
            raise InputError("has no audio track")
        stream = next((stream for stream in streams if stream.disposition & stream.disposition.default), streams[0])
        if stream.codec_context is None:
            raise InputError("has an audio track in an unsupported codec")
        if stream.codec_context.channels > MAX_CHANNELS:
            raise LimitError(f"has {stream.codec_context.channels} channels; the limit is {MAX_CHANNELS}")
        if stream.codec_context.name == "flac":
            stream.codec_context.options = {"err_detect": "crccheck+explode"}
        return stream

    def _read_packets(self) -> Iterator[av.Packet | DataLoss]:
        """The audio packets, ending with an empty one. Demuxing resumes after an error."""
        # These demuxers resynchronise silently, so the bytes of every stream are counted to detect a skip.
        counts_bytes = self.format_name in ("matroska", "ogg")
        last_position, payload_size, error_count = None, 0, 0
        while error_count < _MAX_CONSECUTIVE_DEMUX_ERRORS:
            try:
                for packet in self._container.demux() if counts_bytes else self._container.demux(self._stream):
                    error_count = 0
                    if counts_bytes and (position := packet.pos) is not None and position != last_position:
                        if last_position is not None and position - last_position - payload_size > _MAX_FRAMING_SIZE:
                            yield DataLoss(only_with_gap=True)
                        last_position, payload_size = position, 0
                    payload_size += packet.size
                    if packet.stream is self._stream:
                        yield packet
                return
            except av.FFmpegError:
                error_count += 1
                yield DataLoss()

    def _estimate_loss(self, packet: av.Packet) -> DataLoss:
        # MP3 timestamps count frames, and the parser returns any run of corrupt bytes as part of one frame.
        if self.format_name == "mp3" and self._bit_rate:
            return DataLoss(8 * packet.size / self._bit_rate)
        return DataLoss(0.0 if self.has_timestamps else float((packet.duration or 0) * packet.time_base))
