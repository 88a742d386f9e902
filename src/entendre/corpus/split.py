"""Splitting a corpus so that a held-out part measures what the model does with new speakers."""

import logging
import random
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from entendre.corpus.manifest import Row
from entendre.errors import InputError

_log = logging.getLogger(__name__)

_TRIES = 20
_TOLERANCE = 2.0  # a part may be this many times larger or smaller than was asked


def hold_out(rows: Sequence[Row], share: float = 0.1, seed: int = 0) -> tuple[list[Row], list[Row]]:
    """The training rows and the dev rows, each in their order."""
    parts = assign_splits(rows, {"dev": share}, seed)
    train, dev = ([row for row, part in zip(rows, parts, strict=True) if part == name] for name in ("train", "dev"))
    return train, dev


def assign_splits(rows: Iterable[Row], shares: Mapping[str, float], seed: int = 0) -> list[str]:
    """Give each row the name of one of `shares`, which are fractions of the rows, or "train".

    Speakers are kept apart. If too few are known for that, recordings are, and failing that only rows.
    """
    if not shares or not all(share > 0 for share in shares.values()) or not sum(shares.values()) < 1:
        raise InputError("the held-out shares must be above 0 and add up to less than 1")
    speakers: list[Hashable] = []
    recordings: list[Hashable] = []
    numbers: dict[Hashable, int] = {}  # a row then costs two references, not two strings
    for index, row in enumerate(rows):
        recordings.append(numbers.setdefault(str(row.audio), len(numbers)) if row.audio else -1 - index)
        speakers.append(numbers.setdefault((row.speaker,), len(numbers)) if row.speaker else recordings[-1])
    if len(speakers) <= len(shares):
        raise InputError(f"{len(speakers)} rows are too few to split into {len(shares) + 1} parts")
    for groups in (speakers, recordings, range(len(speakers))):
        if parts := _fitted(Counter(groups), shares, random.Random(seed)):
            break
    if groups is not speakers or not any(isinstance(key, tuple) for key in numbers):
        _log.info("Too few speakers are named to keep them apart, so error on new speakers may be higher.")
    return [parts.get(group, "train") for group in groups]


def _fitted(sizes: Counter[Hashable], shares: Mapping[str, float], rng: random.Random) -> dict[Hashable, str]:
    """The held-out groups with their parts, or nothing if whole groups cannot make parts of about the right sizes."""
    total, groups = sizes.total(), list(sizes)
    targets = {name: max(round(share * total), 1) for name, share in shares.items()}
    for _ in range(_TRIES):
        rng.shuffle(groups)
        parts: dict[Hashable, str] = {}
        filled: Counter[str] = Counter()
        for name, target in targets.items():
            for group in groups:
                closer = filled[name] + sizes[group] / 2 <= target
                if closer and group not in parts and len(parts) < len(groups) - 1:
                    parts[group] = name
                    filled[name] += sizes[group]
        if len(groups) == total or all(filled[name] >= target / _TOLERANCE for name, target in targets.items()):
            return parts
    return {}
