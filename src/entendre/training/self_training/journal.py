"""What a run has finished, on disk, so that it goes on from there after a kill."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from entendre.io.outputs import write_atomically
from entendre.training.digests import digest
from entendre.training.self_training.outcome import Outcome
from entendre.training.trainer import AcousticTrainer


class RoundJournal:
    """Runs that differ in `inputs` share nothing, even in one folder."""

    def __init__(self, directory: Path, inputs: object) -> None:
        self._directory = directory / f"self-training-{digest(repr(inputs))}"
        self._outcome = self._directory / "outcome.json"

    def outcome(self) -> Outcome | None:
        return Outcome.model_validate_json(self._outcome.read_bytes()) if self._outcome.exists() else None

    def record(self, outcome: Outcome, trainer: AcousticTrainer) -> None:
        """Add the last round. Its state is written first, so the outcome never names a state that is not there."""
        last = len(outcome.rounds) - 1
        if outcome.best == last:
            with write_atomically(self._get_snapshot_path(last)) as draft:
                draft.mkdir()
                trainer.snapshot(draft)
        with write_atomically(self._outcome) as draft:
            draft.write_text(outcome.model_dump_json(), encoding="utf-8")
        for number in range(outcome.best):
            shutil.rmtree(self._get_snapshot_path(number), ignore_errors=True)

    def restore_best(self, outcome: Outcome, trainer: AcousticTrainer) -> None:
        trainer.restore(self._get_snapshot_path(outcome.best))

    def teacher_labels(self, transcribe: Callable[[], list[list[str]]]) -> list[list[str]]:
        """The teacher is slow, so it is asked once."""
        path = self._directory / "teacher.json"
        if not path.exists():
            with write_atomically(path) as draft:
                draft.write_text(json.dumps(transcribe()))
        return json.loads(path.read_bytes())

    def _get_snapshot_path(self, number: int) -> Path:
        return self._directory / f"round-{number}"
