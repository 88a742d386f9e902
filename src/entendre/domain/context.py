"""hassil's `requires_context` and `excludes_context`. A list entry or the caller supplies the context."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from entendre.domain.fields import parse_flag

# Home Assistant describes an entity with these keys, in the list `name`. A caller never supplies them.
ENTITY_KEYS = ("domain", "device_class")
ANY_VALUE = "*"  # a value of the caller's that meets every condition on its key


@dataclass(frozen=True)
class ContextCondition:
    """The condition of one block of sentences, as it applies to one list or to the caller."""

    required: Mapping[str, list[Any] | None] = field(default_factory=dict)  # the allowed values; None allows any
    excluded: dict[str, list[Any]] = field(default_factory=dict)
    slots: dict[str, str] = field(default_factory=dict)  # the slot that a key's value is copied to
    mandatory_keys: list[str] = field(default_factory=list)  # keys that this list must supply

    @classmethod
    def parse(cls, requires_context: Mapping[str, Any], excludes_context: Mapping[str, Any]) -> ContextCondition:
        required = {key: _parse_values(value) for key, value in requires_context.items()}
        excluded = {key: values for key, value in excludes_context.items() if (values := _parse_values(value))}
        slots = {
            key: key if parse_flag(slot) else str(slot)
            for key, value in requires_context.items()
            if isinstance(value, dict) and parse_flag(slot := value.get("slot")) is not False
        }
        return cls(required, excluded, slots)

    @classmethod
    def from_json(cls, text: str) -> ContextCondition:
        return cls(**json.loads(text or "{}"))

    def to_json(self) -> str:
        """The empty string if there is no condition."""
        fields = {name: value for name, value in asdict(self).items() if value}
        return json.dumps(fields, sort_keys=True) if fields else ""

    def restrict_to_list(self, supplied_keys: set[str]) -> ContextCondition:
        required = {key: values for key, values in self.required.items() if values is not None}
        mandatory_keys = sorted(supplied_keys & {*required, *self.excluded})
        return ContextCondition(required, self.excluded, mandatory_keys=mandatory_keys)

    def restrict_to_caller(self) -> ContextCondition:
        return ContextCondition(
            {key: values for key, values in self.required.items() if key in self.slots or key not in ENTITY_KEYS},
            {key: values for key, values in self.excluded.items() if key not in ENTITY_KEYS},
            self.slots,
        )

    def find_unmet_key(self, context: Mapping[str, Any]) -> str | None:
        """A key that is absent from `context` counts as met, unless it is mandatory or fills a slot."""
        for key, allowed in self.required.items():
            is_checked = key in context or key in self.slots or key in self.mandatory_keys
            value = context.get(key)
            if is_checked and (value is None or (allowed is not None and value not in (*allowed, ANY_VALUE))):
                return key
        return next((key for key, values in self.excluded.items() if context.get(key) in values), None)


def _parse_values(condition: Any) -> list[Any] | None:
    value = condition.get("value") if isinstance(condition, dict) else condition
    if value in (None, "null", "~"):
        return None
    return value if isinstance(value, list) else [value]
