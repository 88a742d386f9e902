"""The contents of model.json."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from entendre.acoustic.ctc import CtcSettings
from entendre.acoustic.hmm.settings import HmmSettings
from entendre.acoustic.transducer import TransducerSettings
from entendre.acoustic.whisper import WhisperSettings
from entendre.nlu.calibration import load_default_calibration
from entendre.nlu.component import ComponentEntry
from entendre.nlu.schema import DomainSchema
from entendre.search.options import SearchOptions
from entendre.text.orthography import Language, Orthography

FORMAT_VERSION = 2
DEFAULT_THRESHOLD = 0.5


class ModelSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    entendre_format: int = FORMAT_VERSION
    language: str
    orthography: Orthography | None = None  # of a trained model's transcripts
    acoustic: Annotated[CtcSettings | TransducerSettings | WhisperSettings | HmmSettings, Field(discriminator="kind")]
    components: list[ComponentEntry] = [ComponentEntry(kind="transcriber")]  # in the order in which they run
    domain_schema: DomainSchema = DomainSchema()
    search: SearchOptions | None = None  # None takes the defaults for a grammar, an n-gram model, or neither
    grammar_search: SearchOptions | None = None  # for the automata of a model that has an open vocabulary too
    threshold: float = Field(DEFAULT_THRESHOLD, ge=0, le=1)  # a command with less confidence is rejected
    second_look: bool = False  # an uncertain command in noise gets a denoised second pass
    calibration: dict[str, float] = {}  # of verification, for this acoustic model; empty takes the default of its kind
    values: dict[str, Any] | None = {}  # slot values learned from a corpus; None keeps an unlisted slot's words
    provenance: dict[str, Any] = {}
    # `save_model` fills these in.
    lm: str | None = None  # the subdirectory of the n-gram model
    acoustic_files: list[str] = []
    files: dict[str, int] = {}  # each file's size, which reveals an incomplete copy

    @model_validator(mode="after")
    def _attach_orthography(self) -> Self:
        if self.orthography:
            self.language = Language(self.language, self.orthography)
        return self

    @model_validator(mode="after")
    def _fill_calibration(self) -> Self:
        self.calibration = self.calibration or load_default_calibration(self.acoustic.kind)
        return self

    def has_component(self, kind: str) -> bool:
        return any(entry.kind == kind for entry in self.components)
