"""What model.json says about an HMM. Its numbers and its lexicon are files of their own."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from entendre.text.orthography import Orthography

UnitKind = Literal["lexicon", "letters", "phones", "half-syllables"]  # the last two follow the Korean rules


class HmmSettings(BaseModel):
    """The `acoustic` entry of model.json."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["hmm"] = "hmm"
    units: UnitKind
    phones: list[str]
    orthography: Orthography = Orthography()
    mlp_share: float = Field(0.0, ge=0, le=1)  # of each score: 0 takes the mixtures alone, 1 the MLP alone
