"""Domains given as annotated examples: Rasa's YAML, and tagged lines."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import Any, NamedTuple

from entendre.corpus.formats.table import has_header
from entendre.corpus.formats.tagged_lines import is_examples_header, read_tagged_lines
from entendre.errors import InputError, format_suggestion
from entendre.io.files import PathLike, plain_suffix, read_lines
from entendre.io.yaml_file import Text, check_keys, read_yaml
from entendre.text.locale import get_locale
from entendre.text.tags import CLOSE, SemanticTag, Token, parse_tagged

YAML_SUFFIXES = (".yaml", ".yml")
_LINE_SUFFIXES = (".txt", ".tsv")
_RASA_KINDS = ("intent", "synonym", "lookup", "regex")
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\(([^():]+)(?::([^()]+))?\)|(\{[^{}]*\}|\[\s*\{[^\[\]]*\]))")
# Affixes are written without a space: `l'[hôtel](place)`, `[Friday](day)'s`, `[서울](city)에서`. The excluded
# scripts (Thai to Myanmar, Khmer, kana, Han) have no spaces between words either.
_LETTER = r"[^\W\d_\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]"
_PREFIX = re.compile(rf"(?<!\w){_LETTER}+['’]$")
_SUFFIX = re.compile(rf"['’]{_LETTER}+|(?<={_LETTER}){_LETTER}+")


class TextExample(NamedTuple):
    tokens: list[Token]  # the words as written and the tags, then the intent; a synonym's slot ends with a value tag
    source_location: str
    is_generated: bool = False  # from a Rasa lookup entry or synonym, in the sentence of another example


def is_examples(path: PathLike) -> bool:
    """Whether a domain file holds examples, and not templates."""
    if plain_suffix(path) in YAML_SUFFIXES:
        return any(re.match(r"""["']?nlu["']? *:""", line) for _, line in read_lines(path))
    return has_example_columns(path) if plain_suffix(path) == ".csv" else plain_suffix(path) in _LINE_SUFFIXES


def has_example_columns(path: PathLike) -> bool:
    """False for a table with further columns, such as `audio` or `slots`, which is a corpus."""
    header = next((line for _, line in islice(read_lines(path), 20) if has_header(line)), None)
    return header is None or is_examples_header(header)


def read_examples(path: PathLike) -> list[list[Token]]:
    """The tokens of each example in one file."""
    if plain_suffix(path) not in YAML_SUFFIXES:
        return [example.tokens for example in read_line_examples(path)]
    if not (examples := parse_rasa_documents({path: read_yaml(path)})):
        raise InputError(f"{path}: holds no examples")
    return [example.tokens for example in examples]


def without_values(examples: Iterable[Sequence[Token]]) -> list[list[Token]]:
    """The examples as a language model takes them."""
    return [[token for token in tokens if isinstance(token, str) or token.kind != "value"] for tokens in examples]


def intent_of(tokens: Sequence[Token]) -> str | None:
    last = tokens[-1] if tokens else None
    return last.name if isinstance(last, SemanticTag) and last.kind == "intent" else None


def read_line_examples(path: PathLike) -> list[TextExample]:
    examples = []
    for source_location, intent, text, _ in read_tagged_lines(path):
        try:
            tokens = parse_tagged(text)
        except InputError as error:
            raise InputError(f"{source_location}: {error}") from error
        examples.append(TextExample([*tokens, SemanticTag("intent", intent)] if intent else tokens, source_location))
    if not examples:
        raise InputError(f"{path}: holds no examples")
    return examples


def parse_rasa_documents(documents: Mapping[PathLike, Any]) -> list[TextExample]:
    """A lookup table or a synonym applies to the examples of every document."""
    blocks: dict[str, list[tuple[Text, str, str]]] = defaultdict(list)
    for path, document in documents.items():
        items = document.get("nlu") if isinstance(document, dict) else None
        if not isinstance(items, list):
            raise InputError(f"{path}: Rasa examples go in a list under 'nlu:', each item starting with '- intent:'")
        for item in items:
            kind, name = _rasa_heading(item, path)
            blocks[kind] += [(name, *line) for line in _rasa_lines(name, item.get("examples"))]
    synonyms = {text.casefold(): str(name) for name, text, _ in blocks["synonym"]}
    examples = [
        TextExample([*_rasa_tokens(text, location, synonyms), SemanticTag("intent", name.split("/")[0])], location)
        for name, text, location in blocks["intent"]
    ]
    return examples + list(_listed_examples(examples, blocks["lookup"], blocks["synonym"], synonyms))


def _rasa_heading(item: Any, path: PathLike) -> tuple[str, Text]:
    if not isinstance(item, dict) or not item:
        raise InputError(
            f"{getattr(item, 'source_location', path)}: each item under 'nlu:' needs a name and 'examples:'"
        )
    check_keys(item, (*_RASA_KINDS, "examples", "metadata"))
    kinds = [kind for kind in _RASA_KINDS if isinstance(item.get(kind), Text) and item[kind].strip("/ ")]
    if len(kinds) != 1:
        raise InputError(f"{next(iter(item)).source_location}: an item names exactly one of: {', '.join(_RASA_KINDS)}")
    return kinds[0], item[kinds[0]]


def _rasa_lines(name: Text, examples: Any) -> Iterator[tuple[str, str]]:
    """Each example's text and place."""
    if isinstance(examples, Text):
        file, _, first = examples.source_location.rpartition(":")
        for number, line in enumerate(map(str.strip, examples.split("\n")), int(first) + 1):
            if line.startswith("-") and line[1:]:
                yield line[1:].strip(), f"{file}:{number}"
            elif line and not line.startswith("#"):
                raise InputError(f"{file}:{number}: under 'examples: |', write each example after '- '")
        return
    texts = [item.get("text") if isinstance(item, dict) else item for item in examples or ()]
    if not isinstance(examples, list) or not all(isinstance(text, Text) for text in texts):
        raise InputError(
            f"{name.source_location}: {str(name)!r} needs 'examples: |', then one example on each line after '- '"
        )
    yield from ((text.strip(), text.source_location) for text in texts if isinstance(text, Text))


def _rasa_tokens(text: str, source_location: str, synonyms: dict[str, str]) -> list[Token]:
    if re.search(r"\][({]", _ENTITY.sub(" ", text)):
        raise InputError(
            f'{source_location}: an entity is malformed; write [words](name) or [words]{{"entity": "name"}}'
        )
    tokens: list[Token] = []
    done = 0
    for match in _ENTITY.finditer(text):
        words, name, value, details = match.groups()
        if details:
            name, value = _rasa_details(details, source_location)
        value = synonyms.get(words.casefold()) if value is None else value
        before, after = text[done : match.start()], text[match.end() :]
        prefix = found[0] if (found := _PREFIX.search(before)) else ""
        suffix = found[0] if (found := _SUFFIX.match(words[-1] + after, 1)) else ""
        tokens += [*before.removesuffix(prefix).split(), *_slot(name.strip(), words, value, (prefix, suffix))]
        done = match.end() + len(suffix)
    return [*tokens, *text[done:].split()]


def _rasa_details(details: str, source_location: str) -> tuple[str, Any]:
    """A slot's name and value. A role tells two slots of one entity apart: `city.to`."""
    try:
        parsed = json.loads(details)
        entity = parsed[0] if isinstance(parsed, list) else parsed
        return ".".join(filter(None, [entity["entity"].strip(), entity.get("role")])), entity.get("value")
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f'{source_location}: {details} must be JSON with a name under "entity"') from None


def _slot(name: str, words: str, value: Any, affixes: tuple[str, str] = ("", "")) -> list[Token]:
    """A recogniser emits a word with its affixes, so the slot spans them and its value omits them."""
    if any(affixes):
        words, value = words.strip().join(affixes), words.strip() if value is None else value
    stated = [] if value is None else [SemanticTag("value", json.dumps(value, ensure_ascii=False))]
    return [SemanticTag("open", name), *words.split(), *stated, CLOSE]


def _listed_examples(
    examples: list[TextExample],
    lookups: list[tuple[Text, str, str]],
    synonym_lines: list[tuple[Text, str, str]],
    synonyms: dict[str, str],
) -> Iterator[TextExample]:
    """An example for each lookup entry and synonym, made by putting it in the place of one of its kind."""
    by_entity, by_value = defaultdict(list), defaultdict(list)
    for tokens, _, _ in examples:
        for start, token in enumerate(tokens):
            if isinstance(token, SemanticTag) and token.kind == "open":
                end = tokens.index(CLOSE, start)
                written = " ".join(word for word in tokens[start + 1 : end] if isinstance(word, str))
                value = json.loads(last.name) if isinstance(last := tokens[end - 1], SemanticTag) else written
                gap = tokens[:start], token.name, tokens[end + 1 :], _find_affixes(written, str(value))
                by_value[str(value).casefold()].append(gap)
                for entity in {token.name, token.name.rsplit(".", 1)[0]}:
                    by_entity[entity].append(gap)
    turns = {entity: cycle(gaps) for entity, gaps in by_entity.items()}
    for entity, words, location in lookups:
        if entity not in turns:
            raise InputError(
                f"{entity.source_location}: no example has the entity {str(entity)!r}; "
                f"{format_suggestion(entity, turns)}"
            )
        before, name, after, affixes = gap = next(turns[entity])
        by_value[words.casefold()].append(gap)
        yield TextExample(
            [*before, *_slot(name, words, synonyms.get(words.casefold()), affixes), *after], location, is_generated=True
        )
    for value, words, location in synonym_lines:
        for before, name, after, affixes in {gap[1]: gap for gap in by_value[value.casefold()]}.values():
            yield TextExample([*before, *_slot(name, words, str(value), affixes), *after], location, is_generated=True)


def move_clitics_out(tokens: Sequence[Token], language: str) -> list[Token]:
    """Where the tagger splits a language's clitics, leave them outside a slot whose value omits them."""
    moved: list[Token] = []
    start = 0
    for token in tokens:
        start = len(moved) if isinstance(token, SemanticTag) and token.kind == "open" else start
        moved.append(token)
        if token == CLOSE and isinstance(value := moved[-2], SemanticTag) and value.kind == "value":
            written = " ".join(map(str, moved[start + 1 : -2]))
            prefix, suffix = _find_affixes(written, str(json.loads(value.name)))
            affixes = {affix.lower().replace("’", "'") for affix in (prefix, suffix) if affix}
            if affixes and affixes.issubset(get_locale(language).clitics):
                host = written.removeprefix(prefix).removesuffix(suffix).split()
                moved[start:] = [*prefix.split(), moved[start], *host, CLOSE, *suffix.split()]
    return moved


def _find_affixes(written: str, value: str) -> tuple[str, str]:
    """The apostrophe clitics around `value` in `written`. They apply to any other value too."""
    prefix, found, suffix = written.partition(value or " ")
    is_clitic = found and re.fullmatch(r"(\w+['’])?", prefix) and re.fullmatch(r"(['’]\w+)?", suffix)
    return (prefix, suffix) if is_clitic else ("", "")
