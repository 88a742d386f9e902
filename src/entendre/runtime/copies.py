"""Objects that threads share never change; a caller who wants other settings gets a copy."""

import copy
from typing import Any, TypeVar

T = TypeVar("T")


def copy_with(original: T, **attributes: Any) -> T:
    """A shallow copy with some attributes replaced."""
    changed = copy.copy(original)
    vars(changed).update(attributes)
    return changed
