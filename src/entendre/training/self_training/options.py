"""The settings of self-training."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class SelfTrainingOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    schedule: Literal["all", "growing"] = "all"  # every round labels all the raw audio, or twice the last round's
    rounds: int = Field(4, ge=1, le=20)  # at most
    # A raw clip is kept if the model is as sure of it as of this share of the dev clips. Less is cleaner and smaller.
    keep: float = Field(0.9, gt=0, le=1)
    teacher: str | None = None  # a Whisper model's name or folder
    # Where the raw audio is labelled. It changes no result, so it stays out of what identifies a run to resume.
    ray: str | None = Field(None, repr=False, exclude=True)
