"""The shape of tables 1 to 5 of Laurent and Lamel, in word and character error on the dev split.

Usage: python benchmarks/self_training.py DATA/ko-talks ko WORK --text DATA/ko-text/*/text.txt.xz

WORK keeps the finished rounds, so the same command goes on after a kill. --tables runs only some.
"""

import argparse
import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import common
from align import assemble, loosen
from common import table_row as row

from entendre.align import align, read_script
from entendre.corpus import read_rows
from entendre.model.model import Model
from entendre.text.normalise import normalise_text
from entendre.training.data import prepare
from entendre.training.decoding import Decoding, compare_decodings, language_model
from entendre.training.options import TrainOptions
from entendre.training.self_training import SelfTrainingOptions, read_raw, self_train
from entendre.training.self_training.pseudo_labels import generate_pseudo_labels
from entendre.training.train import create_trainer, save_trained
from entendre.training.trained import Trained
from entendre.training.trainer import AcousticTrainer, Example

LMS = {"20,000 words": ("words", 20_000), "200,000 words": ("words", 200_000), "all words": ("words", None)}
LMS |= {"characters": ("characters", None)}


class Experiments:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.folder, self.work, self.texts = arguments.data, arguments.work, arguments.text
        self.options, self.epochs = TrainOptions(language=arguments.language), arguments.epochs
        train, dev = (list(read_rows(self.folder / f"{split}.jsonl")) for split in ("train", "dev"))
        self.data = prepare(train, dev, arguments.language)
        self.raw = read_raw([self.folder / "raw.jsonl"])
        self.start = create_trainer(self.options, self.work)
        self.start.fit(self.data.train, self.data.dev)
        self.start.snapshot(self.work)
        self.first_decoding = cache(self._first_decoding)

    def _first_decoding(self, name: str) -> Decoding:
        """A language model, with its weights tuned for the model that has heard the transcripts alone."""
        lm = language_model(self.data, self.texts, self.options, *LMS[name])
        return self.measured(self.start, Decoding(lm))

    def measured(
        self, trainer: AcousticTrainer, start: Decoding, dev: Sequence[Example] = (), tuned: bool = False
    ) -> Decoding:
        decodings = compare_decodings(trainer, dev or self.data.dev, [start], tuned=tuned)
        return next(decoding for decoding in decodings if decoding.lm)

    def student(self) -> AcousticTrainer:
        return create_trainer(self.options.model_copy(update={"epochs": self.epochs}), self.work)

    def self_trained(self, raw: Sequence[Example], lm: str = "characters", **options: object) -> tuple:
        """The trainer, its decoding under the model that labelled, and its error by round."""
        trainer, first = self.student(), self.first_decoding(lm)
        trainer.restore(self.work)
        outcome = self_train(
            trainer,
            self.data.train,
            self.data.dev,
            raw,
            lm=first.lm,
            search=first.search,
            language=self.options.language,
            options=SelfTrainingOptions.model_validate(options),
            folder=self.work,
        )
        by_round = ", ".join(f"{100 * outcome.error_rate(number):.1f}" for number in range(len(outcome.rounds)))
        return trainer, self.measured(trainer, Decoding(first.lm, outcome.search), tuned=True), by_round

    def vocabulary(self) -> None:
        """Tables 1 to 3: the language model that decodes, with no raw audio."""
        heading("Language model", "Perplexity", "Unknown words (%)")
        for name in LMS:
            decoding = self.first_decoding(name)
            measured = decoding.lm.perplexity([example.tokens for example in self.data.dev])
            row(name, f"{measured.perplexity:.0f}", f"{100 * measured.oov_rate:.1f}", *errors(decoding))

    def labeller(self) -> None:
        """Tables 3 and 4: the language model that labels, against the one that decodes."""
        heading("Labels under", "Decoding under")
        for labeller in ("200,000 words", "characters"):
            trainer, own, _ = self.self_trained(self.raw, labeller, rounds=1)
            for name in ("200,000 words", "characters"):
                decoding = own if name == labeller else self.measured(trainer, self.first_decoding(name))
                row(labeller, name, *errors(decoding))

    def amount(self) -> None:
        """The rows of tables 2 and 3: more and more raw audio, and automatic labels alone."""
        heading("Trained on")
        first = self.first_decoding("characters")
        row("Transcripts", *errors(first))
        drafts = generate_pseudo_labels(first.decoder(self.start), self.raw, self.start.scores(self.raw))
        (trainer := self.student()).fit([draft.example for draft in drafts], self.data.dev)
        row("Automatic labels alone", *errors(self.measured(trainer, first)))
        for step in (4, 2, 1):
            decoding = self.self_trained(self.raw[::step], rounds=1)[1]
            row(f"Transcripts and {1 / step:.0%} of the raw audio", *errors(decoding))

    def schedule(self) -> None:
        """Table 5 against table 3."""
        heading("Schedule", "Character error by round (%)")
        for schedule in ("all", "growing"):
            _, decoding, by_round = self.self_trained(self.raw, schedule=schedule, rounds=3)
            row(schedule, by_round, *errors(decoding))

    def approximate(self) -> None:
        """Section 3: a dev set made by aligning loose text, as the paper's was, beside the exact one."""
        first, recording, text = self.first_decoding("characters"), self.work / "dev.wav", self.work / "dev.txt"
        save_trained(Trained(self.start, self.options, self.data, {}, [first]), self.work / "model")
        written = loosen(assemble(self.folder, recording), self.folder, seed=1)
        text.write_text(" ".join(sentence.text for sentence in written), encoding="utf-8")
        alignment = align(Model(self.work / "model"), recording, read_script(text))
        aligned = []
        for stretch in alignment.stretches:
            words = normalise_text(" ".join(alignment.script[i].text for i in stretch.indices), self.options.language)
            aligned.append(Example(recording, stretch.start, stretch.end, tokens=tuple(words)))
        if not aligned:
            raise SystemExit("The model is too weak to align any of the dev text; train it for more epochs")
        heading("Dev set", "Words")
        for name, dev in (("Exact", self.data.dev), ("Made by align", aligned)):
            row(name, sum(len(e.words) for e in dev), *errors(self.measured(self.start, first, dev, tuned=True)))


TABLES = ("vocabulary", "labeller", "amount", "schedule", "approximate")


def errors(decoding: Decoding) -> list[str]:
    return [f"{100 * decoding.dev.get(name):.1f}" for name in ("word_error_rate", "character_error_rate")]


def heading(*names: str) -> None:
    common.heading(*names, "Word error (%)", "Character error (%)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("language")
    parser.add_argument("work", type=Path)
    parser.add_argument("--text", type=Path, nargs="*", default=[])
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--epochs", type=int, help="over the raw audio; the default is the trainer's")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("entendre").setLevel(logging.INFO)
    arguments.work.mkdir(parents=True, exist_ok=True)
    experiments = Experiments(arguments)
    for table in arguments.tables:
        getattr(experiments, table)()


if __name__ == "__main__":
    main()
