import json

import numpy as np
import pytest
import soundfile

SAID = ["the ferry leaves at dawn", "nobody has seen the island", "gulls follow us for an hour"]


@pytest.fixture
def recording(tmp_path, say):
    """Each sentence starts 0.3 s into its own five seconds."""
    clips = [say(sentence) for sentence in SAID]
    soundfile.write(
        tmp_path / "talk.wav", np.concatenate([np.pad(clip, (0, 80_000 - len(clip))) for clip in clips]), 16_000
    )
    return tmp_path / "talk.wav"


def test_a_page_and_a_recording_become_a_manifest(tmp_path, recording, tone_model, run_entendre):
    (tmp_path / "page.html").write_text("<p>Cookies help us. The ferry leaves at dawn.<p>Gulls follow us for an hour!")
    done = run_entendre("align", tone_model, recording, tmp_path / "page.html", "-o", tmp_path / "out.jsonl")
    assert done.returncode == 0, done.stderr
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [row["text"] for row in rows] == ["The ferry leaves at dawn.", "Gulls follow us for an hour!"]
    assert rows[1]["audio"] == "talk.wav"
    assert rows[1]["words"][1]["start"] == pytest.approx(10.3 + 6 * 0.08, abs=0.05)
    assert rows[1]["start"] < 10.3 < 10.3 + 27 * 0.08 - 0.04 < rows[1]["end"]
    unmatched = json.loads((tmp_path / "out.unmatched.json").read_text())
    assert unmatched["text"] == [{"line": 1, "text": "Cookies help us."}]
    assert [round(gap["start"]) for gap in unmatched["speech"]] == [5]


def test_text_that_matches_nothing_gives_an_empty_manifest_and_says_so(tmp_path, recording, tone_base, run_entendre):
    (tmp_path / "other.txt").write_text("Whisk two eggs with sugar until pale.")
    done = run_entendre("align", tone_base, recording, tmp_path / "other.txt", "-o", tmp_path / "out.jsonl")
    assert (done.returncode, (tmp_path / "out.jsonl").read_text()) == (0, "")
    assert "nothing in" in done.stderr


def test_the_text_is_never_written_over(tmp_path, recording, tone_base, run_entendre):
    (tmp_path / "text.txt").write_text(SAID[0])
    done = run_entendre("align", tone_base, recording, tmp_path / "text.txt", "-o", tmp_path / "text.txt")
    assert (done.returncode, (tmp_path / "text.txt").read_text()) == (2, SAID[0])
