"""What self-training achieved."""

from __future__ import annotations

from typing import Any

import numpy as np
from pydantic import BaseModel

from entendre.scoring import bootstrap
from entendre.search.options import SearchOptions
from entendre.training.line_chart import LineChart


class Round(BaseModel):
    """A state of the model. Round 0 has learned from the transcribed audio alone."""

    errors: list[int]  # character errors in each dev clip, spaces ignored
    search: SearchOptions  # under which they were counted
    offered: int = 0  # raw clips that were labelled
    kept: int = 0  # and learned from
    by_teacher: int = 0  # of which the teacher labelled these


class Outcome(BaseModel):
    lengths: list[int]  # characters in each dev clip
    rounds: list[Round]

    @property
    def best(self) -> int:
        """The earliest round with the fewest dev errors."""
        return int(np.argmin([sum(round.errors) for round in self.rounds]))

    @property
    def search(self) -> SearchOptions:
        return self.rounds[self.best].search

    def error_rate(self, number: int) -> float:
        return sum(self.rounds[number].errors) / sum(self.lengths)

    def errors_removed(self) -> tuple[float, float, float]:
        """The share of round 0's errors that the best round removed, and the ends of its paired 95% interval."""
        before = np.array(self.rounds[0].errors)
        removed = before - self.rounds[self.best].errors
        return (float(removed.sum() / before.sum()), *bootstrap(removed, before)) if before.any() else (0.0, 0.0, 0.0)

    def summary(self) -> str:
        start = f"{self.error_rate(0):.1%}"
        if self.best == 0:
            return f"The raw audio did not help, so the model stays as it was: {start} character error on dev."
        removed, low, high = self.errors_removed()
        return (
            f"The raw audio {'helped' if low > 0 else 'may have helped'}: character error on dev went from {start} to "
            f"{self.error_rate(self.best):.1%}, which removes {removed:.0%} of the errors "
            f"(95% interval {low:.0%} to {high:.0%})."
        )

    def to_dict(self) -> dict[str, Any]:
        removed, *interval = self.errors_removed()
        rounds = [
            {"character_error_rate": self.error_rate(number), **round.model_dump(exclude={"errors", "search"})}
            for number, round in enumerate(self.rounds)
        ]
        return {"rounds": rounds, "best_round": self.best, "errors_removed": removed, "interval": interval}

    def build_chart(self) -> LineChart:
        """Dev error by round. The band is the interval of each round's difference from round 0."""
        numbers, baseline = range(len(self.rounds)), 100 * self.error_rate(0)
        changes = [bootstrap(np.subtract(round.errors, self.rounds[0].errors), self.lengths) for round in self.rounds]
        return LineChart(
            "Round of self-training",
            "Character error on dev (%)",
            points={number: 100 * self.error_rate(number) for number in numbers},
            band={number: (baseline + 100 * low, baseline + 100 * high) for number, (low, high) in enumerate(changes)},
            baseline=baseline,
            x_notes={number: f"{self.rounds[number].kept} clips" for number in numbers},
            legend="Shaded: 95% interval. Dotted: without raw audio.",
        )
