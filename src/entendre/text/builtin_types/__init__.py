"""Built-in slot types: one grammar for each type and language recognises speech, parses text and gives the value."""

from entendre.text.builtin_types.parsing import TypedSpan, find_values, parse_value
from entendre.text.builtin_types.type_spec import TYPE_NAMES, TypeSpec

__all__ = ["TYPE_NAMES", "TypeSpec", "TypedSpan", "find_values", "parse_value"]
