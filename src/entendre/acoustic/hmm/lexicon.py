"""From words to phones: by a lexicon file, by the Korean rules, or by spelling."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from entendre.acoustic.hmm.settings import UnitKind
from entendre.errors import InputError
from entendre.io.files import PathLike, read_lines
from entendre.text.orthography import Orthography

Pronunciation = tuple[str, ...]

_VARIANT = re.compile(r"(?<=.)\(\d+\)$")
_COMMENT = re.compile(r"^;;;.*|^#+(\s.*)?$|\s#\s.*")
_PROBABILITIES = re.compile(r"^(\d*\.\d+\s+)+")


@dataclass(frozen=True)
class Lexicon:
    kind: UnitKind
    entries: Mapping[str, Sequence[Pronunciation]] = field(default_factory=dict)  # by lower-case word
    orthography: Orthography = field(default_factory=Orthography)

    def pronounce(self, word: str) -> Sequence[Pronunciation]:
        """Each way to say a word, in any letter case; none if it is not known."""
        word = self.orthography.to_lowercase(word)
        if self.kind == "lexicon":
            return self.entries.get(word, ())
        if self.kind == "letters":
            phones = self.orthography.split_phones(word)
        else:
            from entendre.text import korean

            phones = tuple(korean.phones(word) if self.kind == "phones" else korean.half_syllables(word))
        return [phones] if phones else []


def read_lexicon(path: PathLike, orthography: Orthography | None = None) -> Lexicon:
    """Read lines of a word and its phones, as Sphinx, Kaldi and the Montreal Forced Aligner write them."""
    entries: dict[str, list[Pronunciation]] = {}
    orthography = orthography or Orthography()
    for written, variants in read_entries(path).items():
        word = orthography.to_lowercase(written)
        entries[word] = list(dict.fromkeys(entries.get(word, []) + variants))
    return Lexicon("lexicon", entries, orthography)


def read_entries(path: PathLike) -> dict[str, list[Pronunciation]]:
    """The phones listed for each name, with letter case kept."""
    entries: dict[str, list[Pronunciation]] = {}
    for number, line in read_lines(path):
        if not (fields := _COMMENT.sub("", line).split(maxsplit=1)):
            continue
        if len(fields) == 1:
            raise InputError(f"{path}:{number}: {fields[0]!r} has no phones; write them after it on the same line")
        entries.setdefault(_VARIANT.sub("", fields[0]), []).append(tuple(_PROBABILITIES.sub("", fields[1]).split()))
    if not entries:
        raise InputError(f"{path}: has no entries")
    return entries


def format_lexicon(lexicon: Lexicon) -> str:
    """The inverse of `read_lexicon`."""
    return "".join(f"{word}\t{' '.join(phones)}\n" for word, variants in lexicon.entries.items() for phones in variants)
