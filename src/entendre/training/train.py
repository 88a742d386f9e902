"""The front door: from manifests to a model folder."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from entendre.errors import InputError, require_extra, require_torch
from entendre.io.outputs import open_work_directory
from entendre.lm import NgramModel, load_lm
from entendre.model.directory import check_target, save_model
from entendre.model.settings import ModelSettings
from entendre.nlu.schema import DomainSchema
from entendre.runtime.progress import working
from entendre.text.orthography import get_orthography
from entendre.text.values import learn_values
from entendre.training.data import Data, prepare, read_checked
from entendre.training.decoding import Decoding, compare_decodings, headline, language_model, language_models
from entendre.training.options import TrainOptions
from entendre.training.report import REPORT_FILE, render_report
from entendre.training.self_training import SelfTrainingOptions, check_teacher, read_raw, self_train
from entendre.training.spelling import resolve_language
from entendre.training.trained import Trained
from entendre.training.trainer import AcousticTrainer

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sources:
    """The files to learn from. A corpus is a manifest, or any format that `read_rows` knows."""

    train: Sequence[Path]
    dev: Sequence[Path] = ()  # held out of `train` if there is none
    raw: Sequence[Path] = ()  # untranscribed audio, for self-training
    texts: Sequence[Path] = ()  # mixed into the n-gram model
    lm: Path | None = None  # an n-gram model to use as it is
    domain: Path | None = None  # to write transcripts for rows that have only labels
    tiers: Sequence[str] = ()  # of ELAN and TextGrid files


def train(
    sources: Sources, output: Path, options: TrainOptions, self_training: SelfTrainingOptions | None = None
) -> Trained:
    """Train and save a model. After a kill, the same call takes up the work where it stopped."""
    self_training = self_training or SelfTrainingOptions()
    _check_request(sources, options, self_training)
    check_target(output)
    rows = read_checked(
        {"train": sources.train, "dev": sources.dev}, tiers=sources.tiers, needs_text=not sources.domain
    )
    language = resolve_language([*rows["train"], *rows["dev"]], options.language, options.alphabet)
    options = options.model_copy(update={"language": language})
    raw = read_raw(sources.raw) if sources.raw else []
    given_lm = load_lm(sources.lm).lower_cased(language.orthography.to_lowercase) if sources.lm else None
    with open_work_directory(output) as work:
        trainer = create_trainer(options, work)
        data = prepare(rows["train"], rows["dev"], options.language, sources.domain)
        data = data.starred() if options.star else data
        if raw and not data.dev:
            raise InputError("--raw needs a dev set to tell whether it helps, and there are too few rows; give --dev")
        lms = [given_lm] if given_lm else language_models(data, sources.texts, options)
        curves = {"Training": trainer.fit(data.train, data.dev)}
        decodings = compare_decodings(
            trainer, data.dev, [_create_initial_decoding(lm, options) for lm in lms], options.language
        )
        outcome = None
        if raw:
            best = next(decoding for decoding in decodings if decoding.lm)
            assert best.lm is not None
            outcome = self_train(
                trainer,
                data.train,
                data.dev,
                raw,
                lm=best.lm,
                search=best.search,
                labelling_lm=_build_labelling_lm(data, sources, options),
                language=options.language,
                options=self_training,
                train_options=options,
                folder=work / "self-training",
            )
            _log.info(outcome.summary())
            decodings = compare_decodings(
                trainer, data.dev, [replace(best, search=outcome.search)], options.language, tuned=True
            )
        trained = Trained(trainer, options, data, curves, decodings, outcome)
        save_trained(trained, output)
    return trained


def create_trainer(options: TrainOptions, work: Path | None = None) -> AcousticTrainer:
    """`work` is a folder for checkpoints."""
    if options.acoustic == "hmm":
        from entendre.training.hmm.trainer import HmmTrainer

        return HmmTrainer(options)
    require_torch()
    from entendre.training.neural.trainer import CtcTrainer

    trainer = CtcTrainer(options, work)
    trainer.check_export()
    return trainer


def save_trained(trained: Trained, output: Path) -> None:
    decoding, language = trained.decodings[0], trained.data.language or trained.options.language
    with working("Writing the model"), tempfile.TemporaryDirectory() as scratch:
        acoustic, files = trained.trainer.export(Path(scratch))
        provenance = _build_provenance(trained)
        reports = {}
        for name, text in {**trained.documents, REPORT_FILE: render_report(trained, output.name, provenance)}.items():
            reports[name] = Path(scratch, name)
            reports[name].write_text(text, encoding="utf-8")
        settings = ModelSettings(
            language=language,
            orthography=get_orthography(language),
            acoustic=acoustic,
            domain_schema=DomainSchema.from_examples(example.tokens for example in trained.data.train),
            search=decoding.search,
            values=learn_values(trained.data.rows, language),
            provenance=provenance,
        )
        save_model(output, settings, files, reports, decoding.lm)
    _log.info("Wrote %s (%s); its report is %s", output, decoding.name, output / REPORT_FILE)


def _check_request(sources: Sources, options: TrainOptions, self_training: SelfTrainingOptions) -> None:
    options.check()
    labels_apart = options.label_lm_unit or options.label_vocabulary
    if sources.lm and (options.lm_unit or options.vocabulary or (sources.texts and not labels_apart)):
        raise InputError("--lm is used as it is, without --text, --lm-unit or --vocabulary; `entendre lm mix` mixes")
    if not sources.raw and (labels_apart or self_training != SelfTrainingOptions()):
        raise InputError("--teacher and the other options of self-training need untranscribed audio: give --raw")
    if self_training.ray:
        require_extra("cluster", "ray")
    if self_training.teacher:
        check_teacher(self_training.teacher, options.language)


def _create_initial_decoding(lm: NgramModel, options: TrainOptions) -> Decoding:
    if options.acoustic != "hmm":
        return Decoding(lm)
    from entendre.training.hmm.trainer import HMM_SEARCH

    return Decoding(lm, HMM_SEARCH)


def _build_labelling_lm(data: Data, sources: Sources, options: TrainOptions) -> NgramModel | None:
    if not (options.label_lm_unit or options.label_vocabulary):
        return None
    return language_model(data, sources.texts, options, options.label_lm_unit, options.label_vocabulary)


def _build_provenance(trained: Trained) -> dict[str, Any]:
    provenance: dict[str, Any] = {
        "entendre": version("entendre"),
        "options": trained.options.model_dump(mode="json", exclude_none=True),
        "stages": list(trained.curves),
        "utterances": {"train": len(trained.data.train), "dev": len(trained.data.dev)},
    }
    if network_config := getattr(trained.trainer, "network_config", None):
        provenance |= network_config.provenance
    if dev := trained.decodings[0].dev:
        provenance["dev"] = headline(dev)
    if trained.self_training:
        provenance["self_training"] = trained.self_training.to_dict()
    return provenance
