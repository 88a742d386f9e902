import json

import numpy as np
import pytest
import soundfile

from entendre.errors import InputError
from entendre.training.self_training import read_raw
from entendre.training.self_training.teacher import teacher_labels
from entendre.training.trainer import Example


def test_a_long_recording_in_a_folder_is_cut_at_its_pauses(tmp_path, say):
    clip = say("a story by the river")
    soundfile.write(tmp_path / "long.flac", np.tile(np.pad(clip, (0, 160_000 - len(clip))), 4), 16_000)
    soundfile.write(tmp_path / "short.wav", clip, 16_000)
    *parts, short = read_raw([tmp_path])
    assert [part.start for part in parts] == pytest.approx([0.2, 10.2, 20.2, 30.2], abs=0.25)
    assert (short.id, short.start) == ("short", None)


def test_a_long_silence_is_refused(tmp_path):
    soundfile.write(tmp_path / "silence.flac", np.zeros(31 * 16_000), 16_000)
    with pytest.raises(InputError, match="holds no speech"):
        read_raw([tmp_path])


def test_missing_audio_is_named_by_its_line(tmp_path):
    (tmp_path / "raw.jsonl").write_text('\n{"audio": "gone.wav"}\n')
    with pytest.raises(InputError, match=r"raw.jsonl:2.*gone.wav"):
        read_raw([tmp_path / "raw.jsonl"])


def test_whisper_mends_a_draft_and_disowns_one_that_is_not_there(demo_folder):
    clips = [
        Example(demo_folder / "1-lights.opus", tokens=("tern", "on", "the", "kitshen", "lites")),
        Example(demo_folder / "1-lights.opus", end=0.1, tokens=("zzyzx",)),
    ]
    mended, disowned = teacher_labels("openai/whisper-tiny", "en", clips)
    assert (mended[0], mended[-1], disowned) == ("turn", "lights", [])


def test_rank_writes_a_manifest_with_drafts_and_silence_last(tmp_path, say, tone_base, run_entendre):
    (tmp_path / "raw").mkdir()
    soundfile.write(tmp_path / "raw" / "a.wav", np.zeros(16_000), 16_000)
    soundfile.write(tmp_path / "raw" / "b.wav", say("down by the river"), 16_000)
    done = run_entendre("rank", tone_base, tmp_path / "raw", "-o", tmp_path / "next.jsonl")
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line) for line in (tmp_path / "next.jsonl").read_text().splitlines()]
    assert [(row["audio"], row["draft"]) for row in rows] == [("raw/b.wav", "down by the river"), ("raw/a.wav", "")]
