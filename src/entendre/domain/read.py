"""Reading sentence templates, in whichever of the two languages they are written."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from entendre.domain.fields import mapping_at, merge_documents, text_at
from entendre.domain.hassil_yaml import read_hassil
from entendre.domain.rhino import read_rhino
from entendre.domain.sources import CUSTOM_SENTENCES, read_documents
from entendre.domain.templates import Domain
from entendre.errors import InputError
from entendre.io.files import PathLike
from entendre.text.locale import base_language
from entendre.text.orthography import inherit_orthography


def read_domain(
    sources: PathLike | Sequence[PathLike], language: str | None = None, default_language: str = "en"
) -> Domain:
    """Merge files and directories into one domain.

    `language` overrides the files' own, which overrides `default_language`.
    """
    sources = [sources] if isinstance(sources, str | os.PathLike) else sources
    documents = [document for source in sources for document in read_documents(source, language or default_language)]
    domain = parse_domain(documents, sources, language, default_language)
    if not domain.sentences:
        raise InputError(f"{', '.join(map(str, sources))}: the domain has no sentences")
    return domain


def parse_domain(
    documents: list[dict[Any, Any]], sources: Sequence[PathLike], language: str | None, default_language: str
) -> Domain:
    """The templates of `documents`, which were read from `sources`. It may have no sentences."""
    language = inherit_orthography(language or _get_stated_language(documents) or default_language, default_language)
    merged = merge_documents(documents)
    if "context" in merged:
        domain = read_rhino(merged, language)
    else:
        # Home Assistant's own documents are the ones that hold its error messages.
        upstream = merge_documents(
            [own for own in documents if "no_intent" in mapping_at(mapping_at(own, "responses"), "errors")]
        )
        is_home_assistant = (
            bool(upstream)
            or any(CUSTOM_SENTENCES in Path(source).resolve().parts for source in sources)
            or any(name.startswith("Hass") for name in mapping_at(merged, "intents"))
        )
        domain = read_hassil(merged, language, upstream, is_home_assistant)
    return domain


def _get_stated_language(documents: list[dict[Any, Any]]) -> str | None:
    stated = [text_at(document, "language") for document in documents if "language" in document]
    for code in stated:
        if base_language(code) != base_language(stated[0]):
            raise InputError(
                f"{code.source_location}: the language {str(code)!r} differs from {str(stated[0])!r} "
                f"({stated[0].source_location}); build one language at a time"
            )
    return str(stated[0]) if stated else None
