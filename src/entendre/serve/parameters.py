"""Options in a query string or a form. None is dropped: an unknown or repeated name is an error."""

from collections.abc import Collection, Iterable
from typing import Any

from pydantic_core import from_json

from entendre.errors import InputError, format_suggestion
from entendre.serve.schemas import ClientOptions


def merge_parameters(known_names: Collection[str], *sources: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for name, value in (item for source in sources for item in source):
        check_parameter_name(name, known_names)
        if name in merged:
            raise InputError(f"the parameter {name!r} is given more than once; give it once, with all its values")
        merged[name] = value
    return merged


def check_parameter_name(name: str, known_names: Collection[str]) -> None:
    if name not in known_names:
        raise InputError(f"unknown parameter {name[:80]!r}; {format_suggestion(name[:80], known_names)}")


def decode_parameters(items: Iterable[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Request options are JSON, except for a bare `reference_time` or `expected_slot`. An empty one is absent."""
    decoded = []
    for name, value in items:
        if (
            name not in ClientOptions.model_fields
            or not isinstance(value, str)
            or (name == "reference_time" and value[:1].isdecimal())
            or (name == "expected_slot" and value[:1].isalnum())
        ):
            decoded.append((name, value))
        elif value:
            try:
                decoded.append((name, from_json(value)))
            except ValueError as error:
                raise InputError(f"{name}: must be JSON ({error})") from None
    return decoded
