"""What a file's byte structure shows and FFmpeg does not report: truncation, a wrong length, concatenated files."""

import os
import re
from dataclasses import dataclass
from typing import BinaryIO, Literal

_UNKNOWN_RIFF_SIZE = 0x7FFF0000  # a program that writes to a pipe states 0, or at least this
_SIZE_TOLERANCE = 64  # bytes; some writers count a header in the wrong size field
_MAX_OGG_PAGE_SIZE = 65_307
_MATROSKA_SEGMENT, _MATROSKA_CLUSTER = 0x18538067, 0x1F43B675
_CHUNK_ID = re.compile(rb"[A-Za-z_][\w ]{3}")
_MP3_KBITS = {
    True: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),  # MPEG-1
    False: (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),  # MPEG-2 and 2.5
}
MP3_TAG_PREFIXES = (b"ID3", b"TAG", b"APETAGEX", b"LYRICSBEGIN")


@dataclass(frozen=True)
class Layout:
    is_truncated: bool = False
    is_concatenated: bool = False  # timestamps restart, so a seek by timestamp is ambiguous
    next_offset: int | None = None  # where a second WAV file begins
    understates_length: bool = False  # a WAV file has samples beyond its data chunk


class FileBytes:
    """Random access to a file that leaves its position, which a demuxer relies on, unchanged."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        position = file.tell()
        file.seek(0, os.SEEK_END)
        self.size = file.tell()
        file.seek(position)

    def read(self, offset: int, count: int) -> bytes:
        position = self._file.tell()
        self._file.seek(min(offset, self.size))
        data = self._file.read(count)
        self._file.seek(position)
        return data

    def read_integer(self, offset: int, count: int, order: Literal["little", "big"] = "big") -> int:
        return int.from_bytes(self.read(offset, count), order)


def inspect_layout(data: FileBytes, format_name: str, offset: int = 0) -> Layout:
    """The layout of the container that starts at byte `offset`. `format_name` is that of FFmpeg's demuxer."""
    match format_name:
        case "wav" if data.read(offset, 4) == b"RIFF":
            return _inspect_wav(data, offset)
        case "avi" | "aiff":
            stated_size = data.read_integer(4, 4, "little" if format_name == "avi" else "big")
            return Layout(is_truncated=data.size + _SIZE_TOLERANCE < stated_size < _UNKNOWN_RIFF_SIZE)
        case "mp3":
            return _inspect_mp3(data, offset)
        case "ogg":
            return _inspect_ogg(data)
        case "matroska":
            return _inspect_matroska(data)
        case "mov":
            return _inspect_mp4(data)
        case "mpegts":
            return Layout(is_truncated=all(data.size % packet_size for packet_size in (188, 192, 204)))
    return Layout()


def get_mp3_frame_size(header: bytes) -> int | None:
    """The size in bytes that a Layer III frame header states; None for any other bytes."""
    if len(header) < 4 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return None
    version, rate_index = header[1] >> 3 & 3, header[2] >> 2 & 3
    kbits = _MP3_KBITS[version == 3][header[2] >> 4]
    if version == 1 or rate_index == 3 or not kbits:
        return None
    sample_rate = (44_100, 48_000, 32_000)[rate_index] // (4, 0, 2, 1)[version]
    return (144_000 if version == 3 else 72_000) * kbits // sample_rate + (header[2] >> 1 & 1)


def skip_mp3_tags(data: FileBytes, offset: int) -> int:
    """The offset of the first byte after the metadata tags at `offset`."""
    while (header := data.read(offset, 32)).startswith(MP3_TAG_PREFIXES):
        if header.startswith(b"ID3"):
            offset += 10 + sum((byte & 0x7F) << 7 * index for index, byte in enumerate(header[9:5:-1]))
        elif header.startswith(b"APETAGEX"):
            offset += 32 + int.from_bytes(header[12:16], "little")
        elif header.startswith(b"TAG"):
            offset += 128
        else:
            terminator = re.search(rb"LYRICS(200|END)", data.read(offset, 2**16))
            offset += terminator.end() if terminator else len(header)
    return offset


def _inspect_wav(data: FileBytes, offset: int) -> Layout:
    offset += 12
    while (chunk_id := data.read(offset, 4)) != b"data":
        if not _CHUNK_ID.fullmatch(chunk_id):
            return Layout()
        offset += 8 + (data.read_integer(offset + 4, 4, "little") + 1) // 2 * 2
    stated_size = data.read_integer(offset + 4, 4, "little")
    end = offset + 8 + stated_size
    if end + 8 > data.size:
        return Layout(is_truncated=end > data.size + _SIZE_TOLERANCE and stated_size < _UNKNOWN_RIFF_SIZE)
    # Samples can spell a chunk id by chance, so every chunk up to the end of the file must be well formed.
    while end + 8 <= data.size:
        end += end % 2 and data.read(end, 1) == b"\0"
        chunk_id, size = data.read(end, 4), data.read_integer(end + 4, 4, "little")
        if chunk_id == b"RIFF":
            return Layout(is_concatenated=True, next_offset=end)
        if skip_mp3_tags(data, end) == data.size:
            break
        if not _CHUNK_ID.fullmatch(chunk_id) or end + 8 + size > data.size + _SIZE_TOLERANCE:
            return Layout(understates_length=chunk_id != b"LIST")
        end += 8 + size
    return Layout()


def _inspect_mp3(data: FileBytes, offset: int) -> Layout:
    offset = skip_mp3_tags(data, offset)
    # A Xing header with a frame count and a byte count follows the side information of the first frame.
    xing = re.search(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", data.read(offset, 56), re.DOTALL)
    if not xing:
        return Layout()
    end = offset + int.from_bytes(xing[1])
    has_more_audio = end > offset and skip_mp3_tags(data, end) + _SIZE_TOLERANCE < data.size
    # Some encoders count the leading tags, which `offset` also holds.
    return Layout(is_truncated=end - offset > data.size + _SIZE_TOLERANCE, is_concatenated=has_more_audio)


def _inspect_ogg(data: FileBytes) -> Layout:
    tail = data.read(max(data.size - _MAX_OGG_PAGE_SIZE, 0), _MAX_OGG_PAGE_SIZE)
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27:
        return Layout(is_truncated=True)
    header_size = 27 + page[26]
    page_size = header_size + sum(page[27:header_size])
    is_last_page = bool(page[5] & 4)
    return Layout(
        is_truncated=len(page) < page_size or (len(page) > page_size and not is_last_page),
        is_concatenated=page[14:18] != data.read(14, 4),  # the serial numbers of the last and the first stream
    )


def _inspect_matroska(data: FileBytes) -> Layout:
    """A live recorder states no size for the segment and its clusters, so their children are traversed."""
    offset = segment_count = 0
    while offset < data.size:
        header = data.read(offset, 12)
        id_length = 9 - header[0].bit_length()
        if id_length > 4 or header[id_length : id_length + 1] == b"\0":
            return Layout()  # not an element: padding, or corruption that decoding reports
        if len(header) <= id_length:
            return Layout(is_truncated=True)
        size_length = 9 - header[id_length].bit_length()
        unknown_size = (1 << 7 * size_length) - 1
        size = int.from_bytes(header[id_length : id_length + size_length]) & unknown_size
        element_id = int.from_bytes(header[:id_length])
        segment_count += element_id == _MATROSKA_SEGMENT
        offset += id_length + size_length
        if size != unknown_size or element_id not in (_MATROSKA_SEGMENT, _MATROSKA_CLUSTER):
            offset += size
    return Layout(is_truncated=offset > data.size, is_concatenated=segment_count > 1)


def _inspect_mp4(data: FileBytes) -> Layout:
    offset = 0
    while _CHUNK_ID.fullmatch(box_type := data.read(offset + 4, 4)):
        size = data.read_integer(offset, 4)
        size = data.read_integer(offset + 8, 8) if size == 1 else size
        if size < 8:  # 0 means up to the end of the file
            break
        offset += size
        if offset > data.size and box_type in (b"mdat", b"moof"):
            return Layout(is_truncated=True)
    return Layout()
