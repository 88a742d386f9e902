"""What `entendre tag` does with files. Only training and pretrained classifiers need torch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from entendre.corpus import Row, read_rows
from entendre.corpus.formats.conll import looks_like_conll
from entendre.corpus.row_output import write_rows
from entendre.domain.examples import is_examples, read_examples
from entendre.domain.tagger import NETWORK_FILE, SETTINGS_FILE, Concept, Tagger, Tagging
from entendre.errors import InputError, require_torch
from entendre.io.file_kinds import FileKind
from entendre.io.files import plain_suffix, read_lines
from entendre.io.outputs import DirectoryKind, check_output_directory, check_output_file, open_output, replace_directory
from entendre.runtime.progress import track
from entendre.text.tags import SemanticTag, Token, format_tagged, parse_tagged, with_tags, words_and_spans

Tag = Callable[[Sequence[str]], Tagging]


def _list_tagger_files(directory: Path) -> list[str]:
    if (directory / "model.json").exists() or not (directory / SETTINGS_FILE).exists():
        raise ValueError("a speech model's tagger is part of that model")
    return [SETTINGS_FILE, NETWORK_FILE]


TAGGER_DIRECTORY = DirectoryKind("a tagger's folder", _list_tagger_files)


def open_tagger(name: str, renames: Mapping[str, str]) -> Tag:
    """A folder that holds a tagger, or a pretrained token classifier. A slot that is renamed to "" is dropped."""
    tag: Tag
    if Path(name, SETTINGS_FILE).exists():
        tag = Tagger(name).tag
    else:
        require_torch()
        from entendre.tagging.pretrained import PretrainedTagger

        tag = PretrainedTagger(name).tag

    def renamed(words: Sequence[str]) -> Tagging:
        found = tag(words)
        concepts = [Concept(span._replace(name=renames.get(span.name, span.name)), p) for span, p in found.concepts]
        return replace(found, concepts=[concept for concept in concepts if concept.span.name])

    return renamed


def read_tagged(paths: Sequence[Path]) -> list[list[Token]]:
    """The examples in Rasa files, tagged lines, and corpora whose text has tags."""
    examples: list[list[Token]] = []
    for path in paths:
        if _holds_examples(path):
            examples += read_examples(path)
            continue
        rows = [row for row in read_rows(path, needs_audio=False) if row.text]
        if not rows:
            raise InputError(f'{path}: no row has "text"')
        examples += [_tokens(row) + ([SemanticTag("intent", row.intent)] if row.intent else []) for row in rows]
    return examples


def train(paths: Sequence[Path], output: Path, language: str | None, epochs: int | None, seed: int) -> None:
    check_output_directory(output, TAGGER_DIRECTORY, *paths)
    examples = read_tagged(paths)
    require_torch()
    from entendre.tagging.train import train_tagger

    with replace_directory(output, TAGGER_DIRECTORY) as draft:
        train_tagger(examples, draft, language, epochs=epochs, seed=seed)


def apply(tag: Tag, source: Path, output: Path) -> None:
    """Tag a text file line for line, or the transcripts of a corpus into a manifest. Earlier tags are dropped."""
    check_output_file(output, source)
    if plain_suffix(source) != ".txt":
        write_rows(_tagged_rows(tag, source), output)
        return
    with open_output(output, FileKind.TEXT) as file:
        for _, line in track(read_lines(source), "Tagging"):
            text, intent = _tagged(tag, line.split())
            print(f"{intent}\t{text}" if intent else text, file=file)


def _tagged_rows(tag: Tag, source: Path) -> Iterator[Row]:
    for row in track(read_rows(source, needs_audio=False), "Tagging"):
        if row.text is None:
            raise InputError(
                f'{row.source_location}: the row has no "text" to tag; transcribe it first with `entendre run`'
            )
        text, intent = _tagged(tag, words_and_spans(_tokens(row))[0])
        yield row.model_copy(update={"text": text, "slots": None} | ({"intent": intent} if intent else {}))


def _tagged(tag: Tag, words: list[str]) -> tuple[str, str | None]:
    found = tag(words)
    return format_tagged(with_tags(words, found.spans)), found.intent


def _tokens(row: Row) -> list[Token]:
    try:
        return parse_tagged(row.text or "")
    except InputError as error:
        raise InputError(f"{row.source_location}: {error}") from error


def _holds_examples(path: Path) -> bool:
    """Columns of words and labels come in .txt and .tsv files too."""
    if not is_examples(path):
        return False
    head = "\n".join(line for _, line in islice(read_lines(path), 50))
    return not looks_like_conll(head)
