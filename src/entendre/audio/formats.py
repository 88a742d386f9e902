"""The file formats that are read, and the limits on a recording."""

MIN_RATE, MAX_RATE = 1_000, 768_000
MAX_CHANNELS = 32

# Only containers that hold their own audio: FFmpeg's playlist formats would open the files and URLs that they name.
DEMUXERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,ircam,matroska,mov,mp3,mpeg,mpegts,nistsphere,ogg,voc,w64,wav,wv"
)

# Telephone systems write these without a header, so the suffix gives the demuxer and the sample rate.
HEADERLESS_FORMATS: dict[str, tuple[str, int | None]] = {
    **dict.fromkeys((".ulaw", ".mulaw", ".ul", ".pcmu"), ("mulaw", 8000)),
    **dict.fromkeys((".alaw", ".al", ".pcma"), ("alaw", 8000)),
    ".gsm": ("gsm", 8000),
    ".g722": ("g722", None),
    ".sln": ("s16le", 8000),
    **{f".sln{kilohertz}": ("s16le", 1000 * kilohertz) for kilohertz in (12, 16, 24, 32, 48)},
    ".sln44": ("s16le", 44_100),
}

_SUFFIXES = (
    ".3gp .aac .ac3 .aif .aifc .aiff .amr .ape .au .avi .caf .flac .flv .m2ts .m4a .m4b .mka .mkv .mov .mp2 .mp3 .mp4"
    " .mpeg .mpg .mts .oga .ogg .opus .sph .spx .ts .w64 .wav .webm .wma .wmv .wv"
)
AUDIO_SUFFIXES = frozenset([*_SUFFIXES.split(), *HEADERLESS_FORMATS])
