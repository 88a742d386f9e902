"""Training networks, on a language of tones."""

import os
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile
import torch

import entendre
from entendre.corpus import Row
from entendre.errors import EntendreError
from entendre.text.tags import SemanticTag
from entendre.training.data import to_examples
from entendre.training.neural import loop
from entendre.training.neural.deepspeech import DeepSpeech
from entendre.training.neural.device import measure_max_batch_frames
from entendre.training.neural.features import FeatureCache
from entendre.training.neural.network import TorchEncoder
from entendre.training.neural.schedule import choose_schedule
from entendre.training.neural.trainer import CtcTrainer
from entendre.training.options import TrainOptions
from entendre.training.train import Sources, train


@pytest.fixture
def examples(tone_rows):
    return to_examples([Row(**row, source_location=f"rows:{line}") for line, row in enumerate(tone_rows[:8], 1)], "xx")


@pytest.fixture
def trainer(tiny_whisper):
    return lambda work=None, **changes: CtcTrainer(
        TrainOptions(**{"language": "xx", "base": str(tiny_whisper), "epochs": 2} | changes), work
    )


def scores(trainer, examples):
    return next(trainer.scores(examples))


def test_a_model_learns_words_concepts_and_intents_and_is_a_base_for_more(
    tone_rows, tiny_whisper, write_rows, say, tmp_path, monkeypatch
):
    monkeypatch.setattr("entendre.training.neural.trainer.SPEEDS", (1.0,))  # another speed would make other letters
    hostile = [row | {"id": "<script>", "text": "oho"} for row in tone_rows[24:25]]
    sources = Sources(
        [write_rows(tmp_path / "t.jsonl", tone_rows[:24])], [write_rows(tmp_path / "d.jsonl", hostile + tone_rows[25:])]
    )
    trained = train(sources, tmp_path / "model", TrainOptions(language="xx", base=str(tiny_whisper), epochs=30))

    model = entendre.load(tmp_path / "model")
    for said, intent in (("ha ova vah", "call"), ("vo ova vah", "paint")):
        result = model.understand(say(said), 16_000)
        assert (result.text, result.intent) == (said, intent)
        assert [(slot.name, slot.value) for slot in result.slots] == [("colour", "ova"), ("name", "vah")]
    first = trained.data.train[:1]
    np.testing.assert_allclose(model.encode(first[0].samples()).log_probs, scores(trained.trainer, first), atol=0.1)
    report = (tmp_path / "model/report.html").read_text()
    assert "&lt;script&gt;" in report
    assert "<script" not in report
    assert not (tmp_path / ".model.training").exists()

    further = CtcTrainer(TrainOptions(language="xx", base=str(tmp_path / "model"), epochs=1, learning_rate=1e-9))
    further.fit(to_examples([Row(audio=first[0].audio, text="<new z >")], "xx"), [])
    assert further.network_config.units == [*trained.trainer.network_config.units, "z", SemanticTag("open", "new")]
    assert (scores(further, first).argmax(1) == scores(trained.trainer, first).argmax(1)).mean() > 0.95


def test_a_killed_run_resumes_to_the_same_weights(trainer, examples, tmp_path, monkeypatch):
    whole = trainer()
    whole.fit(examples, examples[:2])
    step, steps = loop.TrainingLoop.step, []

    def dying(trainer, batch):
        steps.append(batch)
        if len(steps) == 12:
            raise KeyboardInterrupt
        return step(trainer, batch)

    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", 0)
    monkeypatch.setattr(loop.TrainingLoop, "step", dying)
    with pytest.raises(KeyboardInterrupt):
        trainer(tmp_path).fit(examples, examples[:2])
    resumed = trainer(tmp_path)
    resumed.fit(examples, examples[:2])
    assert len(steps) == 2 * 8 + 1
    np.testing.assert_array_equal(scores(resumed, examples), scores(whole, examples))

    other = trainer(seed=1)
    other.fit(examples, examples[:2])
    assert not np.allclose(scores(other, examples), scores(whole, examples))


def test_the_checkpoint_with_the_lowest_dev_error_is_kept(trainer, examples, monkeypatch):
    errors, outputs = iter([0.5, 0.1, 0.3]), []

    def planted(trainer):
        outputs.append(trainer._network.output.weight.detach().clone())
        return next(errors)

    monkeypatch.setattr(loop.TrainingLoop, "_measure_dev_error", planted)
    (fitted := trainer(epochs=3)).fit(examples, examples[:1])
    assert torch.equal(fitted._weights["output.weight"], outputs[1])


def test_features_are_dropped_after_a_month_without_use(trainer, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("ENTENDRE_CACHE", str(tmp_path))
    first = trainer()
    first.fit(examples[:2], [])
    for file in tmp_path.rglob("*.npy"):
        os.utime(file, (0, 0))
    scores(first, examples[:1])
    trainer()
    assert len(list(tmp_path.rglob("*.npy"))) == 1


def test_the_time_budget_ends_a_long_schedule(trainer, examples):
    assert len(trainer(epochs=10**6, minutes=1e-6).fit(examples, [])) == 1


def test_a_target_longer_than_its_frames_is_named_and_the_loss_stays_finite(trainer, examples, say, tmp_path, caplog):
    soundfile.write(tmp_path / "a.wav", say("ha")[4800:-4800], 16_000)  # 25 frames, with Whisper's tail
    texts = {"fits": "ha" * 11, "repeats": "a" * 22}
    rows = [Row(audio=tmp_path / "a.wav", text=text, source_location=name) for name, text in texts.items()]
    history = trainer().fit(examples + to_examples(rows, "xx"), [])
    assert "left out 1 of 10 rows" in caplog.text
    assert "repeats" in caplog.text
    assert all(0 < epoch.loss < 100 for epoch in history)


def test_empty_output_is_said_plainly(trainer, examples, caplog):
    trainer(base="deepspeech2-small").fit(examples, [])
    assert "the output is empty for 8 of 8" in caplog.text


def test_mostly_empty_output_is_reported(trainer, examples, caplog, monkeypatch):
    blank, letter = np.eye(3)[[0]], np.eye(3)[[2]]
    monkeypatch.setattr(CtcTrainer, "scores", lambda *_: iter([letter] + [blank] * 7))
    trainer(epochs=1).fit(examples, [])
    assert "the output is empty for 7 of 8" in caplog.text


def test_a_failing_export_is_reported_before_training(tone_rows, write_rows, tmp_path, monkeypatch):
    monkeypatch.setattr("entendre.training.neural.export.export_onnx", Mock(side_effect=RuntimeError))
    monkeypatch.setattr(CtcTrainer, "fit", fit := Mock())
    options = TrainOptions(language="xx", base="deepspeech2-small")
    with pytest.raises(EntendreError, match="cannot export"):
        train(Sources([write_rows(tmp_path / "t.jsonl", tone_rows[:2])]), tmp_path / "model", options)
    fit.assert_not_called()


def test_the_torch_encoder_matches_the_int8_one(trainer, examples, tmp_path):
    int8 = trainer()
    encoder = TorchEncoder(int8.network_config, torch.device("cpu"))
    caches = (FeatureCache(int8._encoder, 2, tmp_path, gpu_encoder) for gpu_encoder in (None, encoder))
    for expected, actual in zip(*(cache.files(examples[:3]) for cache in caches), strict=True):
        assert expected != actual
        expected, actual = (torch.from_numpy(np.load(path)).float() for path in (expected, actual))
        assert torch.cosine_similarity(expected, actual).min() > 0.99


@pytest.mark.parametrize(
    ("corpus_s", "capacity_s", "epochs", "expected"),
    [
        (2400, 32, None, (32, 40)),  # a CPU
        (2400, 1000, None, (160, 100)),  # a large GPU, where 1,500 steps bound the batch
        (2400, 1000, 10, (32, 10)),
        (357 * 3600, 1000, 20, (512, 20)),
        (357 * 3600, 20, None, (20, 8)),  # a small GPU
        (80, 1000, None, (10, 100)),
    ],
)
def test_the_batch_size_follows_the_memory_and_the_corpus(corpus_s, capacity_s, epochs, expected):
    assert choose_schedule(corpus_s, capacity_s, TrainOptions(language="xx", epochs=epochs), noisy=False) == expected


def test_only_the_tuned_layers_of_the_encoder_learn(trainer, examples):
    untouched, tuned = (
        trainer(layers=2, tuned_layers=1, epochs=1, learning_rate=1e-12),
        trainer(layers=2, tuned_layers=1),
    )
    for each in (untouched, tuned):
        each.fit(examples, [])
    name = "tuned.0.layer.fc1.weight"
    assert not any(key.startswith("tuned.1.") for key in tuned._weights)
    assert not torch.allclose(tuned._weights[name], untouched._weights[name])


def test_two_processes_learn_together(trainer, examples):
    history = trainer(processes=2, epochs=4).fit(examples, examples[:2])
    assert history[-1].loss < 0.8 * history[0].loss


@pytest.mark.filterwarnings("ignore:In CPU autocast")
def test_gpu_capacity_is_extrapolated_from_one_step(monkeypatch):
    """The step runs on the CPU. The mocked allocator reports 10 MB for its 100 frames, and 1 GB free."""
    counters = {"memory_allocated": 10**6, "max_memory_allocated": 11 * 10**6, "mem_get_info": (10**9, 10**10)}
    for name, value in (counters | {"reset_peak_memory_stats": None}).items():
        monkeypatch.setattr(torch.cuda, name, Mock(return_value=value))
    network = DeepSpeech(2, 8, 9, 0.01, 5)
    assert measure_max_batch_frames(network, (2, 50, 9), target_length=4) == pytest.approx(6000, rel=0.01)
    assert all(parameter.grad is not None for parameter in network.parameters())
