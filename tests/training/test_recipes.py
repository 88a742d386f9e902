"""Recipes, and the paper's own on a miniature corpus of synthetic French."""

import json
import shutil
from pathlib import Path

import pytest
import soundfile
import soxr
import torch

import entendre
from entendre.corpus import read_rows
from entendre.errors import InputError
from entendre.scoring import score
from entendre.synthesis import synthesise
from entendre.text.tags import STAR, SemanticTag
from entendre.training.curriculum import Curriculum, train_recipe
from entendre.training.neural.trainer import CtcTrainer
from entendre.training.recipe import Step, chain_name, read_recipe
from entendre.training.train import save_trained

MEDIA = Path(__file__).parents[2] / "recipes/media.yaml"
FRENCH = {
    "etape": ["<pers césar > est à <loc paris >", "<time hier > soir"],
    "portmedia-train": ["<nb-billets deux > billets"],
    "media-train": ["à <ville lyon >", "<nombre deux > nuits"],
    "media-dev": ["<nombre deux > à <ville lyon >"],
    "media-test": ["pour <ville lyon >", "<nombre deux > lits"],
}


@pytest.fixture
def media(tmp_path, write_rows):
    """The recipe, with broadcast speech at 16 kHz and telephone speech at 8 kHz."""
    (data := tmp_path / "data").mkdir()
    (data / "newspapers.txt").write_text("Il pleut à Lyon.\nDeux nuits à Paris.\n", encoding="utf-8")
    for name, texts in FRENCH.items():
        said = (" ".join(word for word in text.split() if word[0] not in "<>") for text in texts)
        rate = 16_000 if name == "etape" else 8000
        for index, samples in enumerate(synthesise(said, "fr")):
            soundfile.write(data / f"{name}{index}.wav", soxr.resample(samples, 16_000, rate), rate)
        write_rows(
            data / f"{name}.jsonl", [{"audio": f"{name}{index}.wav", "text": text} for index, text in enumerate(texts)]
        )
    return Path(shutil.copy(MEDIA, tmp_path))


def test_the_papers_seven_chains_share_their_stages(media, tmp_path, monkeypatch):
    fit, starts, ends = CtcTrainer.fit, [], []

    def watched(trainer, *data):
        starts.append(trainer._weights)
        history = fit(trainer, *data)
        ends.append(trainer._weights)
        return history

    monkeypatch.setattr(CtcTrainer, "fit", watched)
    # Exporting the seven chains' own models would double the time of this test.
    monkeypatch.setattr(
        "entendre.training.curriculum.save_trained",
        lambda trained, output: output.name == "model" and save_trained(trained, output),
    )
    table = train_recipe(media, tmp_path / "model", {"base": "deepspeech2-small", "epochs": 1, "seed": 0})

    assert len(starts) == 12  # the distinct beginnings of the seven chains, which have 22 stages in all
    after_asr, before_m = ends[1], starts[2]
    assert before_m.keys() == after_asr.keys() - {"output.weight", "output.bias"}
    assert all(torch.equal(weights, after_asr[name]) for name, weights in before_m.items())
    lines = json.loads((tmp_path / "model/results.json").read_text())
    assert [line["decoding"] for line in lines] == ["greedy", "5-gram of words"] * 7
    assert r"| ASR → NER → PM+M\* → M\* | 5-gram of words |" in table
    model = entendre.load(tmp_path / "model")
    assert STAR in model.acoustic.units.tags
    assert SemanticTag("open", "pers") not in model.acoustic.units.tags
    assert "*" in model.decoder.lm.vocabulary
    assert len(model.encode(soundfile.read(tmp_path / "data/etape0.wav", dtype="float32")[0]).log_probs) > 20


def test_every_chain_is_kept_and_a_new_lm_order_trains_no_network(
    tone_rows, tiny_whisper, write_rows, tmp_path, monkeypatch
):
    write_rows(tmp_path / "train.jsonl", tone_rows[:6])
    write_rows(tmp_path / "dev.jsonl", tone_rows[6:8])
    (recipe := tmp_path / "recipe.yaml").write_text(
        f"language: xx\nbase: {tiny_whisper}\nepochs: 1\nchains: [[M], [M, M*]]\n"
        "stages: {M: {train: train.jsonl, dev: dev.jsonl}}"
    )
    fit, fit_calls = CtcTrainer.fit, []
    monkeypatch.setattr(CtcTrainer, "fit", lambda *arguments: fit_calls.append(1) or fit(*arguments))
    table = train_recipe(recipe, tmp_path / "model")
    for result in json.loads((tmp_path / "model/results.json").read_text()):
        directory = (
            tmp_path / "model-chains" / {"M": "M.seed0.5gram", "M → M*": "M_M-star.seed0.5gram"}[result["chain"]]
        )
        names = "references", "greedy" if result["decoding"] == "greedy" else "ngram"
        scores = score(*(read_rows(directory / f"results.{name}.jsonl", needs_audio=False) for name in names))
        assert scores.get("concept_value_error_rate") == result["concept_value_error_rate"]
        assert (scores.utterances, scores.missing) == (2, [])
        assert "({:.1f} to {:.1f})".format(*(100 * end for end in result["intervals"]["command_accuracy"])) in table

    assert "3-gram" in train_recipe(recipe, tmp_path / "model", {"order": 3})
    assert len(fit_calls) == 2
    assert len(list(tmp_path.glob("model-chains/*gram/model.json"))) == 4

    write_rows(tmp_path / "train.jsonl", tone_rows[:5])
    recipe_with_less_data = read_recipe(recipe)
    Curriculum(recipe_with_less_data, tmp_path, tmp_path / "model-chains/stages").train_chain((Step("M"),), seed=0)
    assert len(fit_calls) == 3


def test_all_missing_files_are_named_at_once(tmp_path):
    with pytest.raises(InputError) as raised:
        read_recipe(Path(shutil.copy(MEDIA, tmp_path)))
    for name in ("/media-train", "/media-dev", "/media-test", "/portmedia-train", "/newspapers"):
        assert str(raised.value).count(name) == 1


def test_a_stage_without_its_corpus_is_left_out(media):
    (media.parent / "data/etape.jsonl").unlink()
    chains = ["M", "ASR → M", "ASR → PM+M → M", "ASR → PM+M → M*", "ASR → PM+M* → M*"]
    assert list(map(chain_name, read_recipe(media).chains)) == chains


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stages:\n  M: {train: a, epoch: 3}", r"yaml:3: unknown key 'epoch'; did you mean 'epochs'"),
        ("stages:\n  M: {train: a, epochs: many}", r"yaml:3: epochs: .*integer"),
        ("stages:\n  M: {train: b}", r"yaml:3: .*b does not exist"),
        ("stages:\n  M: {train: {a: b}}", r"yaml:3: train must be a value or a list"),
        ("stages:\n  M: {train: a}\nchains: [[ASR, M]]", r"yaml:4: there is no stage 'ASR'"),
        ("stages:\n  M: {train: a}\nchains: [M]", r"list of lists"),
        ("stages:\n  M: {train: a}\nseeds: [x]", r"yaml:4: seed"),
        ("intents: {}", r"not a recipe"),
    ],
)
def test_a_bad_recipe_is_refused_by_line(text, message, tmp_path):
    (tmp_path / "a").touch()
    (tmp_path / "recipe.yaml").write_text(f"language: fr\n{text}\n")
    with pytest.raises(InputError, match=message):
        read_recipe(tmp_path / "recipe.yaml")
