"""Word error against search time: ours, flashlight-text's LexiconDecoder and pyctcdecode, on one thread.

    entendre build --base facebook/wav2vec2-base-960h -o w2v
    python benchmarks/search.py DATA w2v WORK [--vocabulary small|large]

All three search the same wav2vec2 scores of noisy synthetic speech (SLURP's development sentences, spoken by piper)
under the same 5-gram. The small model is of SLURP's training text. The large one mixes it, half and half, with a model
of ko-text written in Latin letters, which brings 900,000 competing words and 14 million n-grams.

Each decoder's weights are tuned on 100 sentences by the same procedure. Then its pruning settings are swept on 200
others, and those that no other setting beats in both error and time make its curve. WORK keeps the scores, the models
and the tuned weights between runs, and gets the plot. Install pyctcdecode and pygtrie with `pip install --no-deps`.
"""

import argparse
import json
import random
import time
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import ClassVar, NamedTuple

import kenlm
import numpy as np
import pyctcdecode
from flashlight.lib.text import decoder as flashlight
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary
from matplotlib.figure import Figure
from scipy.signal import lfilter

import entendre
from entendre.acoustic.base import AcousticModel
from entendre.audio.noise import add_noise
from entendre.io.files import read_lines
from entendre.lm import estimate, load_lm, mix
from entendre.lm.sources import read_sentences
from entendre.scoring import error_rate
from entendre.search.decoder import Decoder
from entendre.synthesis import synthesise
from entendre.synthesis.voices import piper_voices
from entendre.text.normalise import normalise_text

DEV, TEST, SNR_DB = 100, 200, 21
BLANK = 0  # in wav2vec2's units
Decode = Callable[[np.ndarray], list[str]]
Clips = list[tuple[list[str], np.ndarray]]


class Point(NamedTuple):
    seconds: float
    error: float
    settings: dict


def grid(**choices: list) -> list[dict]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


class Ours:
    name = "entendre"
    weights: ClassVar = {"lm_weight": (1.0, 0.4), "word_bonus": (1.0, 2.0), "unknown_penalty": (1.0, 1.0)}
    tuning: ClassVar = {"beam": 20, "max_active": 100}
    sweep = grid(beam=[6, 8, 10, 12, 14, 17, 20, 25], max_active=[3, 6, 12, 25, 50, 100, 300])

    def __init__(self, acoustic: AcousticModel, lm: Path) -> None:
        self.decoder = Decoder(acoustic.units, acoustic.frame_s, lm=load_lm(lm))

    def configured(self, **settings: float) -> Decode:
        decoder = self.decoder.with_options(**settings)
        return lambda scores: [str(token) for path in decoder.find_paths(scores) for token in path.tokens]


class Flashlight:
    name = "flashlight-text"
    weights: ClassVar = {"lm_weight": (2.3, 0.9), "word_score": (1.0, 2.0), "sil_score": (0.0, 1.0)}
    tuning: ClassVar = {"beam_threshold": 20, "beam_size": 100, "beam_size_token": 32}
    sweep = grid(beam_threshold=[8, 12, 16, 20, 25], beam_size=[5, 12, 25, 50, 100, 300], beam_size_token=[5, 10, 32])

    def __init__(self, acoustic: AcousticModel, lm: Path) -> None:
        topology, self.words = acoustic.units.topology, load_lm(lm).vocabulary
        units = {piece: unit for unit, piece in enumerate(topology.pieces)}
        self.space = units[" "]
        self.lm = KenLM(f"{lm}.arpa", Dictionary(self.words))
        self.trie, start = flashlight.Trie(len(topology.pieces), self.space), self.lm.start(True)
        for index, word in enumerate(self.words):
            for spelling in [] if word.startswith("<") else acoustic.units.spell(word):
                self.trie.insert([*map(units.get, spelling), self.space], index, self.lm.score(start, index)[1])
        self.trie.smear(flashlight.SmearingMode.MAX)

    def configured(self, **settings: float) -> Decode:
        options = flashlight.LexiconDecoderOptions(
            **settings, unk_score=-np.inf, log_add=False, criterion_type=flashlight.CriterionType.CTC
        )
        decoder = flashlight.LexiconDecoder(options, self.trie, self.lm, self.space, BLANK, 0, [], False)

        def decode(scores: np.ndarray) -> list[str]:
            decoder.decode_begin()
            decoder.decode_step(scores.ctypes.data, *scores.shape)
            decoder.decode_end()
            return [self.words[index] for index in decoder.get_best_hypothesis(0).words if index >= 0]

        return decode


class Pyctcdecode:
    name = "pyctcdecode"
    weights: ClassVar = {"alpha": (1.0, 0.4), "beta": (1.0, 2.0), "unk_score_offset": (-10.0, 5.0)}
    tuning: ClassVar = {"beam_width": 25, "beam_prune_logp": -15, "token_min_logp": -7}
    sweep = grid(beam_width=[5, 25, 100], beam_prune_logp=[-10, -20], token_min_logp=[-5, -8])

    def __init__(self, acoustic: AcousticModel, lm: Path) -> None:
        topology = acoustic.units.topology
        labels = [piece or chr(0x100 + unit) for unit, piece in enumerate(topology.pieces)]
        labels[BLANK] = ""
        model = pyctcdecode.LanguageModel(kenlm.Model(f"{lm}.arpa"), load_lm(lm).vocabulary[3:])
        self.decoder = pyctcdecode.BeamSearchDecoderCTC(pyctcdecode.Alphabet(labels, is_bpe=False), model)

    def configured(self, alpha: float, beta: float, unk_score_offset: float, **pruning: float) -> Decode:
        self.decoder.reset_params(alpha=alpha, beta=beta, unk_score_offset=unk_score_offset)
        return lambda scores: self.decoder.decode(scores, **pruning).split()


System = Ours | Flashlight | Pyctcdecode


def sentences_to_speak(data: Path) -> list[list[str]]:
    lines = read_lines(data / "slu-text/slurp/devel.jsonl.xz")
    distinct = sorted({tuple(normalise_text(json.loads(line)["sentence"], "en")) for _, line in lines})
    return [list(words) for words in random.Random(0).sample(distinct, DEV + TEST)]


def noisy_scores(sentences: list[list[str]], acoustic: AcousticModel, path: Path) -> Clips:
    if not path.exists():
        rng = np.random.default_rng(0)
        noise = lfilter([1], [1, -0.7], rng.standard_normal(1_000_000))
        speech = synthesise(map(" ".join, sentences), "en", voices=piper_voices("en")[:2])
        np.savez(
            path, *(acoustic.compute_log_probs(add_noise(np.pad(clip, 1600), noise, SNR_DB, rng)) for clip in speech)
        )
    return list(zip(sentences, np.load(path).values(), strict=True))


@cache
def in_latin_letters(character: str) -> str:
    is_syllable = "가" <= character <= "힣"
    return unicodedata.name(character).split()[-1].lower() if is_syllable else ascii_lowercase[ord(character) % 26]


def write_model(data: Path, spoken: list[list[str]], path: Path, large: bool) -> None:
    unseen = set(map(tuple, spoken))
    model = estimate((s for s in read_sentences(data / "slu-text/slurp/lm.txt.xz", "en") if tuple(s) not in unseen), 5)
    if large:
        korean = (s for source in sorted(data.glob("ko-text/*/text.txt.xz")) for s in read_sentences(source))
        model = mix([model, estimate((["".join(map(in_latin_letters, word)) for word in s] for s in korean), 5)])
    model.write_arpa(f"{path}.arpa")
    model.save(path)


def measure(system: System, clips: Clips, settings: dict) -> Point:
    """The peers have no blank penalty of their own, so it is taken from the scores beforehand, for all alike."""
    decode = system.configured(**{name: value for name, value in settings.items() if name != "blank_penalty"})
    penalty = np.eye(clips[0][1].shape[1], dtype=np.float32)[BLANK] * settings["blank_penalty"]
    clips = [(words, scores - penalty) for words, scores in clips]
    decode(clips[0][1])
    start = time.process_time()
    heard = [decode(scores) for _, scores in clips]
    return Point(time.process_time() - start, error_rate([words for words, _ in clips], heard), settings)


def tuned(system: System, clips: Clips) -> dict:
    """Coordinate descent from each weight's (start, step), with the steps halved twice."""
    error = cache(lambda **weights: measure(system, clips, weights | system.tuning).error)
    plan = system.weights | {"blank_penalty": (0.0, 1.0)}
    best = {name: start for name, (start, _) in plan.items()}
    for scale, (name, (_, step)), sign in product((1, 0.5, 0.25), plan.items(), (1, -1)):
        while True:
            trial = best | {name: round(best[name] + sign * scale * step, 3)}
            if trial[next(iter(trial))] <= 0 or error(**trial) >= error(**best):
                break
            best = trial
    return best


def frontier(points: list[Point]) -> list[Point]:
    curve: list[Point] = []
    for point in sorted(points, key=lambda point: point[:2]):
        if not curve or point.error < curve[-1].error:
            curve.append(point)
    return curve


def curve_of(system: System, clips: Clips, weights_path: Path) -> list[Point]:
    if not weights_path.exists():
        weights_path.write_text(json.dumps(tuned(system, clips[:DEV])))
    weights = json.loads(weights_path.read_text())
    print(f"\n{system.name}, {weights}")
    curve = frontier([measure(system, clips[DEV:], weights | pruning) for pruning in system.sweep])
    return [point._replace(settings={name: point.settings[name] for name in system.tuning}) for point in curve]


def report(curve: list[Point], ours: list[Point], frames: int) -> None:
    for seconds, error, settings in curve:
        matching = next((point for point in ours if point.error <= error), None)
        lead = f"{seconds / matching.seconds:6.1f}x our time" if matching else "we never match it"
        print(f"{error:7.2%} {frames / seconds:10,.0f} frames/s  {lead}  {settings}", flush=True)


def plot(curves: dict[str, list[Point]], frames: int, path: Path) -> None:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.semilogx([1e6 * p.seconds / frames for p in curve], [100 * p.error for p in curve], ".-", label=name)
    axes.set(xlabel="CPU microseconds per frame", ylabel="Word error rate (%)", title=f"{path.stem} vocabulary")
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "model", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--vocabulary", choices=["small", "large"], default="small")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    acoustic, spoken = entendre.load(arguments.model).acoustic, sentences_to_speak(arguments.data)
    clips, lm = noisy_scores(spoken, acoustic, arguments.work / "scores.npz"), arguments.work / arguments.vocabulary
    if not lm.exists():
        write_model(arguments.data, spoken, lm, large=arguments.vocabulary == "large")

    references, frames = [words for words, _ in clips[DEV:]], sum(len(scores) for _, scores in clips[DEV:])
    greedy = Decoder(acoustic.units, acoustic.frame_s)
    error = error_rate(references, [greedy.decode(scores).text.split() for _, scores in clips[DEV:]])
    print(f"n-grams {load_lm(lm).ngram_counts}; {sum(map(len, references))} words, {frames} frames; greedy {error:.2%}")
    curves: dict[str, list[Point]] = {}
    for kind in (Ours, Flashlight, Pyctcdecode):
        curves[kind.name] = curve_of(kind(acoustic, lm), clips, Path(f"{lm}-{kind.name}.json"))
        report(curves[kind.name], curves[Ours.name], frames)
    plot(curves, frames, lm.with_suffix(".svg"))


if __name__ == "__main__":
    main()
