"""XML with line numbers, in its declared encoding. Entities are never defined, fetched or expanded."""

import math
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers import expat

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, parse

from entendre.errors import InputError, LimitError
from entendre.io.files import PathLike, open_input

MAX_DEPTH = 100
_ENCODING_HINT = "; is the file in the encoding that its first line declares (UTF-8 if none)?"


class _Placed(Element):
    source_location: str


def read_xml(path: PathLike) -> Element:
    """The root of a file's tree."""

    def element(tag: str, attributes: dict[str, str]) -> Element:
        node = _Placed(tag, attributes)
        node.source_location = f"{path}:{parser.parser.CurrentLineNumber}"
        return node

    parser: Any = DefusedXMLParser(target=TreeBuilder(element_factory=element))
    with open_input(path) as file:
        try:
            root: Element = parse(file, parser).getroot()
        except DefusedXmlException as error:
            raise InputError(f"{path}: defines XML entities, which are never expanded; write their text out") from error
        except ParseError as error:
            cause = expat.ErrorString(error.code) or str(error)
            hint = _ENCODING_HINT * ("token" in cause or "encoding" in cause)
            raise InputError(f"{path}:{error.position[0]}: not valid XML: {cause}{hint}") from error
        except (LookupError, ValueError) as error:
            raise InputError(f"{path}:1: the declared encoding cannot be read ({error}); save as UTF-8") from error
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node]
    if level:
        raise LimitError(f"{place_of(level[0])}: XML is limited to {MAX_DEPTH} levels")
    return root


def place_of(node: Element) -> str:
    """The "file:line" of an element that `read_xml` made."""
    return getattr(node, "source_location", node.tag)


def number_in(node: Element, attribute: str) -> float:
    """An attribute that must hold a number."""
    try:
        if math.isfinite(number := float(node.get(attribute, "").replace(",", "."))):
            return number
    except ValueError:
        pass
    raise InputError(f"{place_of(node)}: <{node.tag}> needs a number in {attribute}, not {node.get(attribute)!r}")
