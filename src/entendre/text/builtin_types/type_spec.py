"""The declaration of a built-in slot type."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from entendre.errors import InputError, format_suggestion
from entendre.text.tags import SemanticTag

TYPE_NAMES = ("number", "ordinal", "digits", "alphanumeric", "time", "date", "duration", "money")
CODE_TYPE_NAMES = ("digits", "alphanumeric")
MAX_CODE_LENGTH = 40


@dataclass(frozen=True)
class TypeSpec:
    name: str
    length: int | None = None  # the exact number of characters of a `digits` or `alphanumeric` value

    def __post_init__(self) -> None:
        if self.name not in TYPE_NAMES:
            raise InputError(f"{self.name!r} is not a built-in type; {format_suggestion(self.name, TYPE_NAMES)}")
        if self.length is not None and self.name not in CODE_TYPE_NAMES:
            raise InputError(f"length applies to digits and alphanumeric, not to {self.name}")
        if self.length is not None and not 1 <= self.length <= MAX_CODE_LENGTH:
            raise InputError(f"length must be an integer from 1 to {MAX_CODE_LENGTH}, not {self.length}")

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Read a list definition: `{"builtin": "digits", "length": 4}`."""
        length = fields.get("length")
        if length is not None and not (str(length).isdecimal() and len(str(length)) < 10):
            raise InputError(f"length must be an integer from 1 to {MAX_CODE_LENGTH}, not {str(length)!r:.40}")
        return cls(str(fields["builtin"]).lower(), None if length is None else int(length))

    def describe(self) -> str:
        return f"{self.name} value" + (f" of length {self.length}" if self.length else "")

    def to_dict(self) -> dict[str, Any]:
        return {"builtin": self.name} | ({"length": self.length} if self.length else {})

    @classmethod
    def from_tag(cls, tag: SemanticTag) -> Self:
        return cls.from_dict(json.loads(tag.name))

    def to_tag(self) -> SemanticTag:
        """The tag that follows the words of this type in an automaton."""
        return SemanticTag("type", json.dumps(self.to_dict()))
