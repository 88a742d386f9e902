"""A recipe: named stages, and the chains to train through them (Caubrière et al., section 5)."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from entendre.errors import InputError, format_suggestion
from entendre.io.yaml_file import Text, check_keys, read_yaml
from entendre.scoring import CONVENTIONS
from entendre.training.options import TrainOptions, validated

_STAGE_SETTINGS = ("epochs", "minutes", "learning_rate")
_SETTINGS = ("language", "base", "layers", "tuned_layers", "processes", "order", "vocabulary", *_STAGE_SETTINGS)
_KEYS = ("stages", "chains", "seeds", "test", "text", "conventions", *_SETTINGS)
_STAGE_KEYS = ("train", "dev", "domain", "optional", "words_only", *_STAGE_SETTINGS)

_log = logging.getLogger(__name__)


class Step(NamedTuple):
    stage: str
    star: bool = False


Chain = tuple[Step, ...]


def chain_name(chain: Chain) -> str:
    return " → ".join(f"{stage}{'*' * star}" for stage, star in chain)


def format_chain_slug(chain: Chain) -> str:
    """Return a chain's name for use in a file name."""
    return "_".join(re.sub(r"[^\w+-]", "-", stage) + "-star" * star for stage, star in chain)


@dataclass(frozen=True)
class Stage:
    train: list[Path]
    dev: list[Path]
    domain: Path | None
    options: TrainOptions
    words_only: bool  # its tags and intents are not learned


@dataclass(frozen=True)
class Recipe:
    stages: dict[str, Stage]
    chains: list[Chain]  # the last one gives the model
    seeds: list[int]
    test: list[Path]
    texts: list[Path]
    conventions: str  # of scoring


class _FileFinder:
    """Resolves the recipe's paths, and collects those that do not exist."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._missing: dict[Path, str] = {}  # the source location that first names each

    def find_files(self, fields: dict[Any, Any], key: str, optional: bool = False) -> list[Path]:
        paths = []
        for name in _get_values(fields, key):
            path = self._directory / Path(name).expanduser()
            if optional and not path.exists():
                _log.warning("%s: going on without %s, which does not exist", name.source_location, path)
                continue
            if not path.exists():
                self._missing.setdefault(path, name.source_location)
            paths.append(path)
        return paths

    def raise_missing(self) -> None:
        if self._missing:
            problems = "; ".join(f"{location}: {path} does not exist" for path, location in self._missing.items())
            raise InputError(f"{problems}. Supply each file, or remove it from the recipe")


def read_recipe(path: Path, overrides: dict[str, Any] | None = None) -> Recipe:
    """Paths are relative to the recipe. `overrides` are settings that win over the file's own."""
    document, overrides = _require_mapping(read_yaml(path), f"{path}: a recipe"), overrides or {}
    if "stages" not in document:
        raise InputError(f"{path}: not a recipe: it has no `stages:`; a domain goes to `entendre build`, or --domain")
    check_keys(document, _KEYS)
    if unusable := overrides.keys() - {*_SETTINGS, "seed"}:
        raise InputError(f"{path}: a recipe cannot be given --{min(unusable).replace('_', '-')}")
    if not (overrides.get("language") or document.get("language")):
        raise InputError(f"{path}: give the recipe a `language:`")
    settings = {name: document[name] for name in _SETTINGS if name in document}
    if isinstance(base := settings.get("base"), str) and (path.parent / base).is_dir():
        settings["base"] = str(path.parent / base)
    written = _require_mapping(document["stages"], f"{path}: `stages:`")
    finder = _FileFinder(path.parent)
    stages = {str(name): _read_stage(name, fields, finder, settings, overrides) for name, fields in written.items()}
    test, texts = finder.find_files(document, "test"), finder.find_files(document, "text")
    finder.raise_missing()
    present = {name: stage for name, stage in stages.items() if stage}
    seeds: list[Any] = [overrides["seed"]] if "seed" in overrides else [*_get_values(document, "seeds")] or [0]
    conventions = next(iter(_get_values(document, "conventions")), "default")
    if conventions not in CONVENTIONS:
        raise InputError(f"{path}: unknown conventions {conventions!r}; {format_suggestion(conventions, CONVENTIONS)}")
    return Recipe(
        stages=present,
        chains=_read_chains(document, written, present, path),
        seeds=list(dict.fromkeys(validated(TrainOptions, {"language": "any", "seed": seed}).seed for seed in seeds)),
        test=test,
        texts=texts,
        conventions=str(conventions),
    )


def _read_stage(
    name: Text, written: Any, finder: _FileFinder, settings: dict[str, Any], overrides: dict[str, Any]
) -> Stage | None:
    """None for an optional stage none of whose training files exists."""
    fields = _require_mapping(written, f"{name.source_location}: the stage {name}")
    check_keys(fields, _STAGE_KEYS)
    if name.endswith("*") or not _get_values(fields, "train"):
        raise InputError(f"{name.source_location}: a stage needs `train:`, and a name without the * that chains add")
    train, dev = (finder.find_files(fields, key, _get_boolean(fields, "optional")) for key in ("train", "dev"))
    own = {key: fields[key] for key in _STAGE_SETTINGS if key in fields}
    options = validated(TrainOptions, settings | own | overrides)
    if not train:
        _log.warning("the stage %s is left out, since none of its training files exists", name)
        return None
    return Stage(
        train, dev, next(iter(finder.find_files(fields, "domain")), None), options, _get_boolean(fields, "words_only")
    )


def _read_chains(
    document: dict[Any, Any], written: dict[Any, Any], present: dict[str, Stage], path: Path
) -> list[Chain]:
    listed = document.get("chains") or [list(written)]
    if not isinstance(listed, list) or not all(isinstance(chain, list) and chain for chain in listed):
        raise InputError(f"{path}: `chains:` must be a list of lists, such as [[M], [ASR, M*]]")
    chains = []
    for names in (_get_values({"chains": chain}, "chains") for chain in listed):
        for name in names:
            if name.removesuffix("*") not in written:
                raise InputError(
                    f"{name.source_location}: there is no stage {str(name)!r}; {format_suggestion(name, written)}"
                )
        steps = (Step(name.removesuffix("*"), name.endswith("*")) for name in names)
        chains.append(tuple(step for step in steps if step.stage in present))
    if not chains[-1]:
        raise InputError(f"{path}: no stage of the last chain has any training file")
    chains = list(dict.fromkeys(filter(None, reversed(chains))))[::-1]
    slugs = [format_chain_slug(chain).casefold() for chain in chains]
    if duplicates := [slug for slug in slugs if slugs.count(slug) > 1]:
        raise InputError(f"{path}: two chains would share the directory name {duplicates[0]!r}; rename a stage")
    return chains


def _require_mapping(value: Any, what: str) -> dict[Any, Any]:
    if not isinstance(value, dict) or not value:
        raise InputError(f"{what} must be a mapping of keys to values")
    return value


def _get_values(fields: dict[Any, Any], key: str) -> list[Text]:
    """One value, or a list of them."""
    value = fields.get(key) or []
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(item, Text) for item in values):
        source_location = next(getattr(name, "source_location", "recipe") for name in fields if name == key)
        raise InputError(f"{source_location}: {key} must be a value or a list of values")
    return values


def _get_boolean(fields: dict[Any, Any], key: str) -> bool:
    for value in _get_values(fields, key):
        if value.lower() not in ("true", "false"):
            raise InputError(f"{value.source_location}: {key} must be true or false")
        return value.lower() == "true"
    return False
