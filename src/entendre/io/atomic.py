"""Atomic replacement: a crash, a full disk or a second writer never damages an earlier file or directory."""

import filecmp
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from entendre.errors import EntendreError, InputError
from entendre.io.files import PathLike


@contextmanager
def write_atomically(target: PathLike) -> Iterator[Path]:
    """Yield a path for a file or a directory, which replaces `target` and takes its permissions if the block succeeds.

    This checks nothing, and is for caches and checkpoints; a user's path goes through `open_output` or
    `replace_directory`. Other files may be put beside the yielded path, and are deleted at the end.
    """
    target = Path(target).resolve()
    with open_scratch_directory(target) as scratch:
        draft, previous = scratch / target.name, _get_hidden_sibling(target, "previous")
        _finish_swap(previous, target)
        yield draft
        _copy_permissions(target, draft)
        if not (draft.is_dir() and target.is_dir()):
            draft.replace(target)
        elif not _update_in_place(target, draft):
            try:  # a rename cannot replace a non-empty directory, so it takes two
                target.rename(previous)
                draft.rename(target)
            finally:
                _finish_swap(previous, target)


def _update_in_place(target: Path, draft: Path) -> bool:
    """If only one file differs, replace that file alone. Windows cannot rename a directory with memory-mapped files."""
    names = list_files(target)
    if names != list_files(draft):
        return False
    changed = [name for name in names if not _has_same_content(target / name, draft / name)]
    if len(changed) > 1:
        return False
    for name in changed:
        (draft / name).replace(target / name)
    return True


def _has_same_content(first: Path, second: Path) -> bool:
    if first.is_symlink() or second.is_symlink():
        return first.is_symlink() and second.is_symlink() and first.readlink() == second.readlink()
    return first.samefile(second) or filecmp.cmp(first, second, shallow=False)


def list_files(directory: Path) -> set[str]:
    """The relative POSIX path of every entry below `directory`, except its subdirectories themselves."""
    paths = (path for path in directory.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(directory).as_posix() for path in paths}


def _copy_permissions(source: Path, draft: Path) -> None:
    """Give `draft`, and each entry below it, the mode and the owner of its counterpart at `source`."""
    if draft.is_symlink() or not source.exists() or source.is_dir() != draft.is_dir():
        return
    for child in list(draft.iterdir()) if draft.is_dir() else ():
        _copy_permissions(source / child.name, child)
    old, new = source.stat(), draft.stat()
    if (old.st_mode, old.st_uid, old.st_gid) == (new.st_mode, new.st_uid, new.st_gid):
        return
    if draft.is_file() and new.st_nlink > 1:  # hard links share their mode, and the others belong to another model
        shutil.copyfile(draft, _get_hidden_sibling(draft, "copy")).replace(draft)
    for owner in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(OSError):  # needs membership of the group, or root
            os.chown(draft, *owner)
    with suppress(PermissionError):  # FAT and some network file systems have no modes
        draft.chmod(stat.S_IMODE(old.st_mode))


def _finish_swap(previous: Path, target: Path) -> None:
    """Restore a directory that was moved aside, or delete it if its replacement is in place."""
    if previous.exists() and not target.exists():
        previous.rename(target)
    _remove_tree(previous)


def _remove_tree(directory: Path) -> None:
    for parent, _, _ in os.walk(directory):
        with suppress(OSError):  # a read-only subdirectory would keep its files
            Path(parent).chmod(0o700)
    shutil.rmtree(directory, ignore_errors=True)


@contextmanager
def open_scratch_directory(target: Path) -> Iterator[Path]:
    """An empty, private directory beside `target`, for one writer at a time. It replaces what a killed writer left."""
    scratch = _get_hidden_sibling(target, "draft")
    with _lock_output(target, "draft-lock", wait=True):
        _remove_tree(scratch)
        scratch.mkdir()
        with suppress(PermissionError):
            scratch.chmod(scratch.stat().st_mode & ~0o077)
        try:
            yield scratch
        finally:
            _remove_tree(scratch)


@contextmanager
def open_work_directory(target: Path) -> Iterator[Path]:
    """A directory beside `target` for checkpoints. It outlives a failure or a kill, and not a success."""
    target = target.resolve()
    work = _get_hidden_sibling(target, "training")
    with _lock_output(target, "training-lock", wait=False):
        work.mkdir(exist_ok=True)
        try:
            yield work
        except BaseException:
            if not any(work.iterdir()):
                work.rmdir()
            raise
        shutil.rmtree(work)


def _get_hidden_sibling(target: Path, purpose: str) -> Path:
    return target.with_name(f".{target.name}.{purpose}")


@contextmanager
def _lock_output(target: Path, lock_name: str, *, wait: bool) -> Iterator[None]:
    """Keep other writers out, and name the target if a write fails."""
    from filelock import FileLock, Timeout  # slow to import

    path = _get_hidden_sibling(target, lock_name)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path).acquire(blocking=wait)
    except Timeout:
        raise InputError(f"{target}: another run is writing it; wait for it, or choose another path") from None
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"{target}: cannot be written: {error.strerror}") from error
    with lock:
        try:
            yield
        except OSError as error:
            if error.filename or isinstance(error, ConnectionError):
                raise
            raise EntendreError(f"{target}: cannot be written: {error.strerror or 'the disk is full'}") from error
        finally:
            with suppress(OSError):  # Windows cannot delete it while it is held, and filelock does so afterwards
                path.unlink()
