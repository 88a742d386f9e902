"""The exceptions that Entendre raises on purpose. Each message is one line, fit to show to a user."""

import difflib
import re
from collections.abc import Collection
from importlib.util import find_spec


class EntendreError(Exception):
    """The root of every error that Entendre explains."""


class InputError(EntendreError, ValueError):
    """A file or an argument cannot be used. The message names the file, the place and the cause."""


class LimitError(InputError):
    """The input is past a stated limit."""


class EmptyResultError(InputError):
    """There is nothing to write, so an earlier output is kept."""


class OutputIsInputError(EntendreError):
    """Reading an input led to the output file. Not an InputError, which a batch would report and then skip."""

    def __init__(self, path: object) -> None:
        super().__init__(f"{path}: is also an input, and would be lost; write to another name")


class MissingExtraError(EntendreError, ImportError):
    """The job needs packages that the base install leaves out."""


def format_suggestion(name: str, choices: Collection[str]) -> str:
    """The fix for a name that is not among `choices`."""
    close = difflib.get_close_matches(name.lower(), [str(choice) for choice in choices], n=1)
    return f"did you mean {close[0]!r}?" if close else f"the choices are: {', '.join(sorted(choices)[:20]) or 'none'}"


def is_out_of_memory(error: BaseException) -> bool:
    """ONNX Runtime and torch report a failed allocation, or a thread without stack space, only in the message."""
    pattern = (
        r"bad[_ ]alloc|(Failed to|Cannot|can't) allocate|out of memory|pthread_create failed|failed to map segment"
    )
    return isinstance(error, MemoryError) or bool(re.search(pattern, str(error)))


def require_torch() -> None:
    """Converting and training networks need all of these."""
    require_extra("train", "torch", "transformers", "accelerate", "onnx", "onnxscript")


def require_extra(extra: str, *modules: str) -> None:
    """Fail early, with the install line, unless all of `modules` can be imported."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise MissingExtraError(f"this needs {', '.join(missing)}; in Entendre's folder, run: pip install '.[{extra}]'")
