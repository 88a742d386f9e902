"""The settings of a training run. The command line and recipes both fill this one object."""

from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from entendre.errors import InputError
from entendre.text.locale import base_language

LmUnit = Literal["words", "characters"]
_Options = TypeVar("_Options", bound=BaseModel)

_ONLY_FOR = {
    "ctc": ("layers", "tuned_layers", "learning_rate", "processes", "star"),
    "hmm": ("lexicon", "units", "phone_map", "mlp"),
}


class TrainOptions(BaseModel):
    """None leaves the choice to the trainer."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    language: str = Field(min_length=1)  # any code; one without number rules keeps its digits
    alphabet: Path | None = None  # declares the orthography; by default it is inferred from the transcripts
    acoustic: Literal["ctc", "hmm"] = "ctc"
    base: str | None = None  # a pretrained encoder, a model folder, or a network to train from scratch
    seed: int = Field(default=0, ge=0, lt=2**32)

    layers: int | None = Field(default=None, ge=1)  # of the encoder, from the bottom; fewer is faster
    tuned_layers: int | None = Field(default=None, ge=0)  # the top ones of those learn too, which is many times slower
    epochs: int | None = Field(default=None, ge=1)  # per call of `fit`
    minutes: float | None = Field(
        default=None, gt=0
    )  # a budget for each call of `fit`; the schedule shrinks to meet it
    learning_rate: float | None = Field(default=None, gt=0, le=1)  # at its peak
    processes: int = Field(default=1, ge=1, le=64)  # one for each GPU, or a share of the cores each
    star: bool = False  # the words outside concepts are learned as one symbol

    lexicon: Path | None = None
    units: Literal["letters", "phones", "half-syllables"] | None = None
    phone_map: Path | None = None  # from this language's phones to those of `base`
    mlp: bool = True

    order: int | None = Field(default=None, ge=1, le=6)  # of the n-gram model
    lm_unit: LmUnit | None = None
    vocabulary: int | None = Field(default=None, ge=1)
    label_lm_unit: LmUnit | None = None  # this and the next make a separate n-gram model to label raw audio
    label_vocabulary: int | None = Field(default=None, ge=1)

    def check(self) -> None:
        """Refuse a setting that this kind of acoustic model would ignore, and a language that is not a code."""
        base_language(self.language)
        other = "hmm" if self.acoustic == "ctc" else "ctc"
        for name in _ONLY_FOR[other]:
            if getattr(self, name) != TrainOptions.model_fields[name].default:
                raise InputError(f"{flag(name)} applies only to --acoustic {other}")
        if self.acoustic == "hmm" and "characters" in (self.lm_unit, self.label_lm_unit):
            raise InputError("an HMM needs a language model of words, not of characters")


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def validated(kind: type[_Options], values: dict[str, Any]) -> _Options:
    """Options from values that a user typed, leaving out None. An error names the flag, or the line of a recipe."""
    try:
        return kind.model_validate({name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        source_location = getattr(values.get(name), "source_location", None)
        raise InputError(
            f"{f'{source_location}: {name}' if source_location else flag(name)}: {first['msg']}"
        ) from error
