"""Words and marks, and the tagged text of Caubrière et al.: `le sculpteur <pers césar > est mort`."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from entendre.errors import InputError


class SemanticTag(NamedTuple):
    """A token that is not a word, and so never equals one.

    `open` and `close` surround a slot. `value` (JSON in `name`) gives the open slot's meaning. `intent` ends a
    sentence. `star` stands for the words outside slots. `filler` follows words (as many as
    `name` says) that carry no meaning. `type` (a `TypeSpec` as JSON) follows the words of a built-in type.
    `response` holds the sentence's response template. `unmet_context` names a context key that rejects the sentence.
    """

    kind: Literal["open", "close", "value", "intent", "star", "filler", "type", "response", "unmet_context"]
    name: str = ""


Token = str | SemanticTag

CLOSE = SemanticTag("close")
STAR = SemanticTag("star")
SPACE = "▁"  # the token between words in a model of characters

_OPENING = re.compile(r"<(\d*[^\W\d][^<>]*)(>?)")  # "<3" and "<=" are words
_SPACE_IN_NAME = "\u2423"  # stands for a space in a name
_INTENT = "<intent>"


class Span(NamedTuple):
    """A concept over `words[start:end]`."""

    name: str
    start: int
    end: int


def parse_tagged(text: str, *, strict: bool = True) -> list[Token]:
    """Split a transcript into words and tags. `*` is a word; a backslash makes `<x` or `>` a word too.

    Unbalanced tags are refused. With `strict=False`, for other systems' output, a new tag or the end of the line
    closes the open one and a stray `>` is ignored.
    """
    if "<" not in text and ">" not in text and "\\" not in text:
        return list(text.split())
    pieces = text.split()
    tokens: list[Token] = []
    opened = None
    for index, piece in enumerate(pieces):
        match = _OPENING.fullmatch(piece)
        # `<name>` opens a concept in SpeechBrain's spelling, but `<noise>` with no `>` to come is a word.
        if match and (not match[2] or (opened is None and _closed_next(pieces, index + 1))):
            if opened is not None:
                if strict:
                    raise InputError(f"unbalanced tags: <{match[1]} opens before <{opened} is closed by ' >'")
                tokens.append(CLOSE)
            opened = match[1]
            tokens.append(SemanticTag("open", opened.replace(_SPACE_IN_NAME, " ")))
        elif piece != ">":
            tokens.append(piece.removeprefix("\\") or piece)
        elif opened is not None:
            opened = None
            tokens.append(CLOSE)
        elif strict:
            raise InputError("unbalanced tags: '>' closes nothing; write '\\>' for the character itself")
    if opened is not None and strict:
        raise InputError(f"unbalanced tags: <{opened} is never closed by ' >'")
    return tokens if opened is None else [*tokens, CLOSE]


def _closed_next(pieces: list[str], start: int) -> bool:
    following = (pieces[index] for index in range(start, len(pieces)))
    return next((piece for piece in following if piece == ">" or _OPENING.fullmatch(piece)), None) == ">"


def format_tagged(tokens: Iterable[Token]) -> str:
    """The inverse of `parse_tagged`. Marks other than tags are left out."""
    kept = (token for token in tokens if isinstance(token, str) or token.kind in ("open", "close"))
    return " ".join("*" if token == "*" else to_lm_word(token) for token in kept)


def to_lm_word(token: Token) -> str:
    """How a language model's vocabulary writes a token: `<name`, `>`, `*`, `<intent>name`, or an escaped word."""
    if isinstance(token, str):
        return f"\\{token}" if token in (">", "*") or token.startswith(("<", "\\")) else token
    name = token.name.replace(" ", _SPACE_IN_NAME)
    return {"open": f"<{name}", "close": ">", "star": "*", "intent": f"{_INTENT}{name}"}[token.kind]


def from_lm_word(word: str) -> Token:
    """The inverse of `to_lm_word`."""
    if word[0] not in "<>*\\":
        return word
    if word.startswith(_INTENT):
        return SemanticTag("intent", word.removeprefix(_INTENT).replace(_SPACE_IN_NAME, " "))
    if (match := _OPENING.fullmatch(word)) and not match[2]:
        return SemanticTag("open", match[1].replace(_SPACE_IN_NAME, " "))
    return {">": CLOSE, "*": STAR}.get(word) or word.removeprefix("\\") or word


def words_and_spans(tokens: Iterable[Token]) -> tuple[list[str], list[Span]]:
    """Take the tags out of balanced tokens."""
    words: list[str] = []
    spans: list[Span] = []
    name, start = "", 0
    for token in tokens:
        if isinstance(token, str):
            words.append(token)
        elif token.kind == "open":
            name, start = token.name, len(words)
        elif token.kind == "close":
            spans.append(Span(name, start, len(words)))
    return words, spans


def with_tags(words: Sequence[str], spans: Iterable[Span]) -> list[Token]:
    """The inverse of `words_and_spans`, for spans in order that do not overlap."""
    tokens: list[Token] = []
    done = 0
    for name, start, end in spans:
        tokens += [*words[done:start], SemanticTag("open", name), *words[start:end], CLOSE]
        done = end
    return [*tokens, *words[done:]]


def star_mode(tokens: Iterable[Token]) -> list[Token]:
    """Replace each run of words outside the concepts by one star (Caubrière et al., section 4.4)."""
    starred: list[Token] = []
    inside = False
    for token in tokens:
        if isinstance(token, SemanticTag) and token != STAR:
            inside = token.kind == "open" or (inside and token != CLOSE)
            starred.append(token)
        elif inside:
            starred.append(token)
        elif starred[-1:] != [STAR]:
            starred.append(STAR)
    return starred
