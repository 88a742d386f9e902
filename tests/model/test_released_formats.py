"""Model directories of each released format. They are never regenerated: later releases must open them as they are."""

from pathlib import Path

import pytest

import entendre
from entendre.training.options import TrainOptions
from entendre.training.train import create_trainer
from entendre.training.trainer import Example

FIXTURES = Path(__file__).parents[1] / "fixtures"
CLIP = FIXTURES / "format-1" / "clip.flac"
FORMATS = ["format-1", "format-2"]
KINDS = [
    ("domain", "Go", {"way": 1}),
    ("transducer", "Go", {"way": 1}),
    ("examples", "Go", {"way": "up"}),
    ("trained", "Go", {"way": "up"}),
    ("distilled", "Go", {"way": 1}),
    ("hmm", None, {}),
]
MODELS = [(name, *kind) for name in FORMATS for kind in KINDS] + [("format-2", "statistical", "Go", {"way": 1})]


@pytest.mark.parametrize(("format_name", "kind", "intent", "slots"), MODELS)
def test_a_released_model_gives_its_result(format_name, kind, intent, slots):
    result = entendre.load(FIXTURES / format_name / kind).understand(CLIP)
    assert (result.text, result.intent, {slot.name: slot.value for slot in result.slots}) == ("go up", intent, slots)


@pytest.mark.parametrize("format_name", FORMATS)
def test_training_resumes_from_released_weights(format_name, tmp_path, monkeypatch):
    monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path))
    directory = FIXTURES / format_name / "trained"
    trainer = create_trainer(TrainOptions(language="en", base=str(directory)))
    (scores,) = trainer.scores([Example(CLIP)])
    assert entendre.load(directory).decoder.decode(scores).text == "go up"
