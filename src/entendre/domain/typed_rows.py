"""Reading a test set of typed sentences: a file of examples, or a manifest whose rows have no audio."""

from pathlib import Path

from entendre.corpus import Row, read_rows
from entendre.corpus.detect import detect_format
from entendre.domain.examples import (
    YAML_SUFFIXES,
    has_example_columns,
    intent_of,
    is_examples,
    parse_rasa_documents,
    read_line_examples,
)
from entendre.io.files import PathLike, plain_suffix
from entendre.io.yaml_file import read_yaml
from entendre.text.tags import format_tagged


def read_typed_rows(path: PathLike) -> list[Row]:
    """No rows if the corpus has audio. An example without an intent is labelled as having none."""
    if not Path(path).is_file():
        return []
    corpus_format = detect_format(Path(path), may_be_audio=True)
    if plain_suffix(path) in YAML_SUFFIXES and is_examples(path):
        examples = parse_rasa_documents({path: read_yaml(path)})
    elif corpus_format in ("text", "csv") and has_example_columns(path):
        examples = read_line_examples(path)
    else:
        rows = list(read_rows(path, needs_audio=False)) if corpus_format in ("json", "csv", "conll") else []
        return rows if all(row.text is not None and not (row.audio or row.recording_name) for row in rows) else []
    return [
        Row(id=location, text=format_tagged(tokens), intent=intent_of(tokens), source_location=location)
        for tokens, location, is_generated in examples
        if not is_generated
    ]
