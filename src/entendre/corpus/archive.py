"""ZIP archives of recordings and annotations, such as the web page's download."""

import hashlib
import shutil
import zipfile
import zlib
from io import BufferedReader
from pathlib import Path
from typing import cast

from entendre.errors import InputError, LimitError
from entendre.io.files import get_cache_directory, open_input
from entendre.io.outputs import write_atomically

CORRECTIONS_FILE = "corrections.jsonl"  # the manifest in the web page's download


def extract_archive(path: Path) -> Path:
    """The cached directory with the archive's files. Rows need real paths, and may outlive the command."""
    with open_input(path) as file:
        digest = hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()[:16]
    directory = get_cache_directory("archives") / f"{path.stem[:40]}-{digest}"
    if directory.is_dir():
        return directory
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if size > (free := shutil.disk_usage(directory.parent).free) // 2:
                raise LimitError(f"{path}: expands to {size:,} bytes, over half of the cache's {free:,} free bytes")
            with write_atomically(directory) as draft:
                draft.mkdir()
                archive.extractall(draft)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: not a readable ZIP archive: {error}") from error
    return directory
