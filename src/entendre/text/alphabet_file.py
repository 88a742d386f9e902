"""The alphabet file: lines of a key, a colon, and items that spaces separate."""

import re
import unicodedata
from dataclasses import replace

from entendre.errors import InputError, format_suggestion
from entendre.io.files import PathLike, read_lines
from entendre.text.orthography import APOSTROPHES, Orthography

_KEYS = {
    "letters": "letters",
    "alphabet": "letters",
    "digraphs": "digraphs",
    "ignore": "ignore",
    "concepts": "concepts",
}
_DOTTED_CIRCLE = "◌"  # carries a combining mark that is listed alone


def read_alphabet(path: PathLike) -> Orthography:
    items: dict[str, list[str]] = {key: [] for key in _KEYS.values()}
    for number, line in read_lines(path):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        name, colon, rest = line.translate(APOSTROPHES).partition(":")
        if (key := _KEYS.get(name.strip().lower())) is None or not colon:
            hint = format_suggestion(name.strip(), list(items))
            raise InputError(f"{path}:{number}: expected a line such as 'letters: a b ch', not {line!r:.40}; {hint}")
        items[key] += _split_items(rest)
    if not any(items.values()):
        raise InputError(f"{path}: declares nothing; write a line such as 'letters: a b ch'")
    letters = [unicodedata.normalize("NFD", letter) for letter in items["letters"] + items["digraphs"]]
    digraphs = tuple(letter for letter in letters if sum(not unicodedata.combining(c) for c in letter) > 1)
    partial = Orthography(digraphs=digraphs, ignored=tuple(items["ignore"]), concept_names=tuple(items["concepts"]))
    if not items["letters"]:
        return partial
    characters = set("".join(letters))
    capitals = {character for character in characters if character.isupper()}
    lowercase = {character for character in characters if character.islower()}
    if 2 * sum(capital.lower() in lowercase for capital in capitals) > len(lowercase) >= 10 or not lowercase:
        capitals = set()  # "A a B b" lists both cases of each letter, and "A B" only one; neither is a contrast
        characters, digraphs = set("".join(characters).lower()), tuple(dict.fromkeys(map(str.lower, digraphs)))
    symbols = {character for character in characters if unicodedata.category(character)[0] not in "LM"}
    return replace(
        partial,
        symbols="".join(sorted(symbols - set(".,;"))),
        inner_symbols="".join(sorted(symbols & set(".,;"))),
        capitals="".join(sorted(capitals)),
        digraphs=digraphs,
        declared_characters="".join(sorted(characters)),
    )


def _split_items(text: str) -> list[str]:
    """Items may also be written as a list with commas, brackets and quotation marks."""
    if len(re.findall(r"\S,\s", text)) * 2 >= len(text.split()) > 1:
        text = re.sub(r"^\s*\[(.*)\]\s*$", r"\1", text)
        text = re.sub(r"(?<=\S),(?=\s|$)", "", text)
    return [re.sub(r'^"(.+)"$', r"\1", item).removeprefix(_DOTTED_CIRCLE) or item for item in text.split()]
