import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import entendre
from entendre import InputError
from entendre.build import build


@pytest.fixture
def copied(tone_model, tmp_path):
    return shutil.copytree(tone_model, tmp_path / "copy")


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere: not a model folder: it does not exist"):
        entendre.load(tmp_path / "nowhere")


@pytest.mark.parametrize("name", ["model.json", "tones.onnx", "domain.npy", "domain.json"])
def test_a_half_written_file_is_named(copied, name):
    os.truncate(copied / name, (copied / name).stat().st_size // 2)
    with pytest.raises(InputError, match=f"{name}: half-written"):
        entendre.load(copied)


def test_a_newer_format_asks_for_an_upgrade(copied):
    settings = json.loads((copied / "model.json").read_text()) | {"entendre_format": 3, "novelty": 1}
    (copied / "model.json").write_text(json.dumps(settings))
    with pytest.raises(InputError, match="upgrade Entendre"):
        entendre.load(copied)


def test_a_model_can_be_rebuilt_on_itself(copied, tmp_path):
    (tmp_path / "new.yaml").write_text("intents:\n  Go:\n    data:\n      - sentences: [go]\n")
    build(tmp_path / "new.yaml", copied, str(copied))
    assert [entendre.load(copied).parse(text).intent for text in ("go", "stop")] == ["Go", None]


def test_a_build_refuses_a_directory_that_is_not_a_model(tone_base, demo_folder, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="choose another path"):
        build(demo_folder / "home.yaml", tmp_path, str(tone_base))
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_two_builds_at_once_leave_one_whole_model(tone_base, demo_folder, tmp_path):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: build(demo_folder / "home.yaml", tmp_path / "model", str(tone_base)), range(24)))
    assert entendre.load(tmp_path / "model").parse("stop").intent == "Stop"
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_language_without_a_base_points_to_train(tmp_path):
    with pytest.raises(InputError, match="entendre train"):
        build(None, tmp_path / "model", language="mdw")


def test_no_network_on_first_use_is_one_line(run_entendre, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub"), "ENTENDRE_CACHE": str(tmp_path / "cache")}
    done = run_entendre("build", "-o", tmp_path / "model", env=os.environ | offline)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("error: nvidia/parakeet-ctc-0.6b: its first use needs a download")


def test_hmm_parameters_that_end_in_zeros_are_named(tmp_path):
    directory = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1/hmm", tmp_path / "hmm")
    content = (directory / "hmm.safetensors").read_bytes()
    (directory / "hmm.safetensors").write_bytes(content[:-4096] + bytes(4096))
    with pytest.raises(InputError, match=r"hmm\.safetensors: missing, half-written"):
        entendre.load(directory)
