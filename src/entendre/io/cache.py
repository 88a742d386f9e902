"""Expiry of cache entries, by the time of their last use."""

import os
import time
from contextlib import suppress
from pathlib import Path

_MAX_AGE_S = 30 * 86_400


def renew_entry(path: Path) -> bool:
    """Mark a file as in use, and return whether it exists."""
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True


def remove_unused_entries(directory: Path, pattern: str) -> None:
    oldest = time.time() - _MAX_AGE_S
    for path in directory.glob(pattern):
        with suppress(FileNotFoundError):  # another run is removing it too
            if path.stat().st_mtime < oldest:
                path.unlink()
