"""The labelling steps of distillation and self-training give the same labels over Ray."""

import subprocess
import sys

import soundfile

COMPARISON = """
import sys
from pathlib import Path
import entendre
from entendre.distill.teacher import labelled
from entendre.lm import estimate
from entendre.search.decoder import Decoder
from entendre.training.trainer import Example
from entendre.training.self_training.pseudo_labels import generate_pseudo_labels

model = entendre.load(sys.argv[1])
clips = [Example(path) for path in sorted(Path().glob("*.wav"))]
taught = labelled(model, clips, {})
assert labelled(model, clips, {}, "local") == taught

decoder = Decoder(model.acoustic.units, model.acoustic.frame_s, lm=estimate([clip.words for clip in taught], 2))
scores = [model.encode(clip.samples()).log_probs for clip in clips]
drafts = generate_pseudo_labels(decoder, clips, scores, "local")
assert drafts == generate_pseudo_labels(decoder, clips, scores)
for draft in drafts:
    print(*draft.example.words)
"""


def test_labels_are_the_same_over_ray(tone_model, say, tmp_path, on_loopback):
    texts = ["set a timer for two minutes", "stop", "turn on the kitchen lights"]
    for number, text in enumerate(texts):
        soundfile.write(tmp_path / f"{number}.wav", say(text), 16_000)
    command = [sys.executable, "-c", COMPARISON, tone_model]
    assert subprocess.check_output(command, cwd=tmp_path, env=on_loopback, text=True).splitlines() == texts
