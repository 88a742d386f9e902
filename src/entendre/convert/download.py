"""Downloading a pretrained model into the Hugging Face cache: size first, with progress, and resumable."""

import hashlib
import json
import logging
import shutil
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock
from rich.filesize import decimal as format_size

from entendre.errors import EntendreError, InputError
from entendre.runtime.hub import PINNED_REVISIONS

_PATTERNS = ["*.json", "*.safetensors", "*.txt", "README.md"]

log = logging.getLogger(__name__)


def download(name: str) -> Path:
    """The transformers directory of a pretrained model: settings, vocabulary and safetensors, and no code."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import errors, snapshot_download  # slow to import

    revision = PINNED_REVISIONS.get(name)
    try:
        with suppress(errors.LocalEntryNotFoundError):
            cached = Path(snapshot_download(name, revision=revision, allow_patterns=_PATTERNS, local_files_only=True))
            if _is_complete(cached):
                return cached
        return _download_snapshot(name, revision)
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise InputError(f"{name}: neither a folder nor a model on huggingface.co") from error
    except EntendreError:
        raise
    except Exception as error:  # the hub passes on the errors of its HTTP library
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:120]
        raise EntendreError(
            f"{name}: its first use needs a download from huggingface.co, which failed: {cause}; "
            "run the command again to resume"
        ) from error


def get_repository_directory(name: str) -> Path:
    """The directory of a Hub model in the Hugging Face cache."""
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")


def check_free_space(directory: Path, required_bytes: int, purpose: str, variable: str) -> None:
    """`variable` is the environment variable that moves `directory`."""
    if (free_bytes := shutil.disk_usage(directory).free) < required_bytes:
        raise EntendreError(
            f"{purpose} needs {format_size(required_bytes)} in {directory}, and {format_size(free_bytes)} is free; "
            f"free some space (see `entendre cache`), or set {variable} to another disk"
        )


def _is_complete(snapshot: Path) -> bool:
    """The weights are linked last, so a snapshot that has all of them has every other file."""
    index = snapshot / "model.safetensors.index.json"
    shards = set(json.loads(index.read_bytes())["weight_map"].values()) if index.exists() else set()
    required = ["config.json", *shards]
    return any(snapshot.glob("*.safetensors")) and all((snapshot / name).exists() for name in required)


def _download_snapshot(name: str, revision: str | None) -> Path:
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_url, snapshot_download

    blob_directory = get_repository_directory(name) / "blobs"
    info = HfApi().model_info(name, revision=revision)
    weight_names = [file.rfilename for file in info.siblings or () if fnmatch(file.rfilename, "*.safetensors")]
    urls = {file: hf_hub_url(name, file, revision=info.sha) for file in weight_names}
    blob_directory.mkdir(parents=True, exist_ok=True)
    with FileLock(blob_directory.with_name("download.lock")):
        metadata = {file: get_hf_file_metadata(url) for file, url in urls.items()}
        blobs = {file: (blob_directory / str(own.etag), own.size or 0) for file, own in metadata.items()}
        missing = {file: (blob, size) for file, (blob, size) in blobs.items() if not blob.exists()}
        remaining_bytes = sum(size - _get_size(blob.with_suffix(".partial")) for blob, size in missing.values())
        check_free_space(blob_directory, remaining_bytes, f"downloading {name}", "HF_HOME")
        total_bytes = sum(size for _, size in missing.values())
        resumed = f", of which {format_size(remaining_bytes)} remain" * (remaining_bytes < total_bytes)
        log.info("Downloading %s: %s%s", name, format_size(total_bytes), resumed)
        for file, (blob, size) in missing.items():
            _download_blob(urls[file], blob, size, file)
    # The hub finds the blobs in its cache, and only links them.
    snapshot_download(name, revision=revision, allow_patterns=_PATTERNS, ignore_patterns=["*.safetensors"])
    return Path(snapshot_download(name, revision=revision, allow_patterns=_PATTERNS))


def _download_blob(url: str, blob: Path, size: int, displayed_name: str) -> None:
    """The hub's own download discards its partial file when the process is interrupted."""
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers

    partial = blob.with_suffix(".partial")
    with partial.open("r+b" if 0 < _get_size(partial) <= size else "w+b") as file:
        offset = file.seek(0, 2)
        headers = build_hf_headers()
        http_get(url, file, resume_size=offset, headers=headers, expected_size=size, displayed_filename=displayed_name)
        file.seek(0)
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    if len(blob.name) == len(checksum) and blob.name != checksum:  # the ETag of a large file is its SHA-256
        partial.unlink()
        raise EntendreError(f"{url}: the download has SHA-256 {checksum}, not {blob.name}; run the command again")
    partial.replace(blob)


def _get_size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
