"""The GMM-HMM: AN4 beside pocketsphinx, and Korean by start, units and self-training.

Usage: python benchmarks/hmm.py train DATA MODEL    # AN4
       python benchmarks/hmm.py accuracy DATA MODEL
       python benchmarks/hmm.py speed DATA MODEL
       python benchmarks/hmm.py korean DATA MODEL [--raw-step N] [--mlp]   # MODEL is the English start
"""

import argparse
import shutil
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from entendre.audio import SAMPLE_RATE
from entendre.audio.read import read_audio
from entendre.corpus import read_rows, write_manifest
from entendre.corpus.split import hold_out
from entendre.evaluate import evaluate, tune_model
from entendre.model.directory import SETTINGS_FILE, read_settings
from entendre.model.model import Model
from entendre.scoring import error_rate
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions
from entendre.training.data import prepare, to_examples
from entendre.training.decoding import language_model
from entendre.training.hmm.trainer import HmmTrainer
from entendre.training.options import TrainOptions
from entendre.training.self_training import SelfTrainingOptions
from entendre.training.self_training.pseudo_labels import filter_pseudo_labels, generate_pseudo_labels
from entendre.training.train import Sources, train
from entendre.training.trainer import Example

# Chosen for flat-start phones on the held-out training speaker, and shared by every row.
KOREAN_SEARCH = SearchOptions(beam=10, max_active=700, lm_weight=0.45, word_bonus=0.7)


def train_an4(an4: Path, folder: Path) -> None:
    began = time.perf_counter()
    options = TrainOptions(language="en", acoustic="hmm", lexicon=an4 / "an4.dic")
    train(Sources([an4 / "train.jsonl"], lm=an4 / "an4.lm"), folder, options)
    size = sum(read_settings(folder).files.values())
    print(f"trained in {time.perf_counter() - began:.0f} s; {size / 1e6:.1f} MB")


def accuracy(an4: Path, folder: Path, scratch: Path) -> None:
    """The MLP and the mixtures, taken alone, have their weights tuned afresh on the same held-out speakers."""
    anonymous, held_out, copy = scratch / "anonymous.jsonl", scratch / "held-out.jsonl", scratch / "model"
    write_manifest((row.model_copy(update={"speaker": None}) for row in read_rows(an4 / "test.jsonl")), anonymous)
    write_manifest(hold_out(list(read_rows(an4 / "train.jsonl")))[1], held_out)

    def report(name: str, model: Model) -> None:
        rates = [evaluate(model, rows).clean.get("word_error_rate") for rows in (an4 / "test.jsonl", anonymous)]
        print(f"| {name} | {rates[0]:.2%} | {rates[1]:.2%} |", flush=True)

    print("| Scores from | WER with speaker ids | WER without |")
    report("both", Model(folder))
    settings = read_settings(shutil.copytree(folder, copy))
    for name, share in (("MLP", 1.0), ("mixtures", 0.0)):
        settings.acoustic.mlp_share = share
        (copy / SETTINGS_FILE).write_text(settings.model_dump_json())
        tune_model(Model(copy), held_out, scratch / name)
        report(name, Model(scratch / name))


def speed(an4: Path, folder: Path) -> None:
    """One thread each, from samples in memory to words, with the model loaded and warm."""
    import pocketsphinx

    rows = list(read_rows(an4 / "test.jsonl"))
    clips = [read_audio(row.audio) for row in rows]
    model = Model(folder, threads=1)
    peer = pocketsphinx.Decoder(lm=str(an4 / "an4.lm"), dict=str(an4 / "an4.dic"), loglevel="FATAL")

    def by_clip(clips: list[np.ndarray]) -> list[str]:
        return [model.understand(clip, SAMPLE_RATE).text for clip in clips]

    def by_speaker(clips: list[np.ndarray]) -> list[str]:
        pairs = list(zip((row.speaker for row in rows), clips, strict=False))
        models = {name: model.for_speaker([clip for who, clip in pairs if who == name]) for name in dict(pairs)}
        return [models[who].understand(clip, SAMPLE_RATE).text for who, clip in pairs]

    def by_peer(clips: list[np.ndarray]) -> list[str]:
        texts = []
        for clip in clips:
            peer.start_utt()
            peer.process_raw((clip.clip(-1, 1) * 32767).astype(np.int16).tobytes(), full_utt=True)
            peer.end_utt()
            texts.append(peer.hyp().hypstr if peer.hyp() else "")
        return texts

    print(f"| {sum(map(len, clips)) / SAMPLE_RATE:.0f} s of audio | Seconds | WER |")
    for name, decode in (("with speaker ids", by_speaker), ("without", by_clip), ("pocketsphinx", by_peer)):
        decode(clips[:2])
        began = time.perf_counter()
        texts = decode(clips)
        seconds = time.perf_counter() - began
        rate = error_rate([row.text.split() for row in rows], [text.lower().split() for text in texts])
        print(f"| {name} | {seconds:.2f} | {rate:.2%} |")


def korean(data: Path, english: Path, arguments: argparse.Namespace) -> None:
    """One round of self-training, kept whether it helps or not. The talks' dev split is only scored."""
    talks, common = data / "ko-talks", TrainOptions(language="ko", acoustic="hmm", mlp=arguments.mlp, order=3)
    corpus = prepare(list(read_rows(talks / "train.jsonl")), [], "ko")
    test = to_examples(read_rows(talks / "dev.jsonl"), "ko")
    raw = [Example.from_row(row) for row in read_rows(talks / "raw.jsonl")][:: arguments.raw_step]
    lm = language_model(corpus, sorted(data.glob("ko-text/*/text.txt.xz")), common, "words", 100_000)
    print("| Units | Start | WER | CER | Raw clips kept | WER after | CER after |")
    for units, start in product(arguments.units, arguments.start):
        base = str(english) if start == "English" else None
        trainer = HmmTrainer(common.model_copy(update={"units": units, "base": base}))
        trainer.fit(corpus.train, corpus.dev)
        decoder = Decoder(trainer.units, trainer.frame_s, lm=lm, options=KOREAN_SEARCH)
        print(f"| {units} | {start} | {rates(decoder, trainer, test)} |", end=" ", flush=True)
        drafts = [generate_pseudo_labels(decoder, clips, trainer.scores(clips)) for clips in (raw, corpus.dev)]
        labelled = filter_pseudo_labels(*drafts, SelfTrainingOptions().keep)
        trainer.fit([*corpus.train, *labelled], corpus.dev, noisy=True)
        decoder = Decoder(trainer.units, trainer.frame_s, lm=lm, options=KOREAN_SEARCH)
        print(f"{len(labelled)} of {len(raw)} | {rates(decoder, trainer, test)} |", flush=True)


def rates(decoder: Decoder, trainer: HmmTrainer, examples: list[Example]) -> str:
    said = [example.words for example in examples]
    heard = [decoder.decode(scores).text.split() for scores in trainer.scores(examples)]
    characters = error_rate(["".join(words) for words in said], ["".join(words) for words in heard])
    return f"{error_rate(said, heard):.1%} | {characters:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["train", "accuracy", "speed", "korean"])
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--units", nargs="+", default=["phones", "half-syllables"])
    parser.add_argument("--start", nargs="+", default=["flat", "English"])
    parser.add_argument("--raw-step", type=int, default=1, help="take every Nth raw clip")
    parser.add_argument("--mlp", action="store_true")
    arguments = parser.parse_args()
    an4 = arguments.data / "en-an4"
    with tempfile.TemporaryDirectory() as scratch:
        match arguments.what:
            case "train":
                train_an4(an4, arguments.model)
            case "accuracy":
                accuracy(an4, arguments.model, Path(scratch))
            case "speed":
                speed(an4, arguments.model)
            case "korean":
                korean(arguments.data, arguments.model, arguments)


if __name__ == "__main__":
    main()
