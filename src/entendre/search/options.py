"""The search's settings."""

from pydantic import BaseModel, ConfigDict, Field


class SearchOptions(BaseModel):
    """Scores are natural logs. A wider beam and more active hypotheses trade speed for accuracy."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    beam: float = Field(16.0, gt=0)  # hypotheses this far below the best are dropped
    max_active: int = Field(200, gt=0)  # and at most this many are kept per frame
    lm_weight: float = Field(0.5, ge=0)  # scales the n-gram model and the automaton's weights
    word_bonus: float = 0.0  # added for each word
    unknown_penalty: float = 1.0  # taken for each unit of a word that no vocabulary holds
    blank_penalty: float = 0.0  # taken for each frame of CTC blank
    # Taken where the speech has a word boundary and the automaton has none, or the reverse. None forbids it.
    boundary_penalty: float | None = None


# A grammar has few paths and each of them matters, so its search is wide. "zor blatt" may match "zorblatt".
GRAMMAR_SEARCH = SearchOptions(beam=35, max_active=400, lm_weight=1, boundary_penalty=1.5)
GREEDY_SEARCH = SearchOptions(beam=10, max_active=30, unknown_penalty=0)
# A pretrained recogniser knows its language well, so a user's text only tips the balance.
ADAPTATION_SEARCH = SearchOptions(lm_weight=0.6, word_bonus=3.0, unknown_penalty=0.4)
