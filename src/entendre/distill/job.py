"""`distill`, from a model folder to a smaller one."""

import logging
import random
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from entendre.audio.read import read_audio
from entendre.automaton import Automaton
from entendre.convert.download import download
from entendre.distill.report import Comparison, compare
from entendre.distill.sentences import Writer, common_words
from entendre.distill.speech import Source, augmented, scripts_for, spoken, synthetic_sources
from entendre.distill.teacher import has_closed_domain, labelled, stated_labels
from entendre.errors import InputError, LimitError, require_torch
from entendre.io.outputs import check_not_input, open_work_directory
from entendre.model.directory import check_target, get_component_files, save_model
from entendre.model.model import Model
from entendre.nlu.calibration import load_default_calibration
from entendre.runtime.progress import working
from entendre.synthesis.voices import PiperVoice, Voice
from entendre.training.neural.config import NetworkConfig
from entendre.training.options import TrainOptions, validated
from entendre.training.self_training import read_raw
from entendre.training.trainer import AcousticTrainer, Example

STUDENT = "openai/whisper-tiny"
HOURS, MOST_HOURS = 12.0, 200
_EPOCHS = 5
_RECORDED_SHARE = 0.4
_HELD_OUT_SHARE, _MOST_HELD_OUT, _FEWEST_TO_SPLIT = 0.15, 100, 20
_SYNTHETIC_TESTS = 50

_log = logging.getLogger(__name__)


def distill(
    model: Path,
    output: Path,
    audio: Sequence[Path] = (),
    noise: Sequence[Path] = (),
    *,
    base: str = STUDENT,
    hours: float = HOURS,
    seed: int = 0,
    ray: str | None = None,
) -> Comparison:
    """Train a small model on `hours` of augmented speech, write it to `output`, and compare it with `model`.

    After a kill, the same call takes up the training where it stopped.
    """
    if not 0 < hours <= MOST_HOURS:
        raise LimitError(f"--hours must be above 0 and at most {MOST_HOURS}, not {hours:g}")
    check_not_input(output, model)
    check_target(output)
    teacher = Model(model)
    language = teacher.settings.language
    domain = Automaton.load(model) if has_closed_domain(teacher) else None
    scripts = scripts_for(language)
    if not audio and not domain:
        raise InputError(f"{model}: has no closed domain to draw sentences from; give it recordings with --audio")
    if not audio and not scripts:
        raise InputError(
            f"{model}: no synthetic voice speaks {language!r} and there are no recordings; give some with --audio"
        )
    require_torch()
    if ray and not audio:
        raise InputError("--ray spreads the labelling of recordings; give some with --audio")
    noises = [_read_noise(path) for path in noise]
    clips, held_out = _split_held_out(read_raw(audio), seed)
    if not held_out and not (domain and scripts):
        raise InputError(f"{audio[0]}: with no commands to synthesise, it takes {_FEWEST_TO_SPLIT} recordings or more")

    from entendre.training.neural.trainer import CtcTrainer

    with open_work_directory(output) as work:
        options = validated(TrainOptions, {"language": language, "base": base, "epochs": _EPOCHS, "seed": seed})
        trainer = CtcTrainer(options, work, features=work)
        trainer.check_export()
        recorded = labelled(teacher, clips, stated_labels(audio), ray)
        if audio and not recorded:
            raise InputError(f"{audio[0]}: {model} hears no words in these recordings")
        words = list(domain.get_words()) if domain else sorted({word for clip in recorded for word in clip.words})
        writer = Writer(domain, words, common_words(download(STUDENT), words) if scripts else [], seed)
        sources = [Source(recorded, _RECORDED_SHARE), *synthetic_sources(writer, scripts, language)]
        trainer.fit(augmented(sources, hours, noises, work, seed), dev=[])
        with working("Writing the model"):
            voices = [voice for script in scripts for voice in script.voices]
            _save_student(teacher, trainer, trainer.network_config, voices, work, output)
    tests = held_out or spoken(writer.commands(_SYNTHETIC_TESTS), language, scripts[-1].voices)
    comparison = compare(teacher, Model(output), tests, synthetic=not held_out)
    if comparison.clearly_worse:
        _log.warning("%s is clearly worse than its teacher; give it more --audio or more --hours", output)
    return comparison


def _read_noise(path: Path) -> np.ndarray:
    samples = read_audio(path)
    if not samples.any():
        raise InputError(f"{path}: is silent, so it cannot serve as noise")
    return samples


def _split_held_out(clips: list[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """The clips to learn from, and those to measure on."""
    count = min(round(_HELD_OUT_SHARE * len(clips)), _MOST_HELD_OUT) if len(clips) >= _FEWEST_TO_SPLIT else 0
    shuffled = random.Random(seed).sample(clips, len(clips))
    return shuffled[count:], shuffled[:count]


def _save_student(
    teacher: Model,
    trainer: AcousticTrainer,
    network_config: NetworkConfig,
    voices: Sequence[Voice],
    scratch: Path,
    output: Path,
) -> None:
    """The student listens for itself, and takes the teacher's domain, n-gram model and tagger."""
    acoustic, exported = trainer.export(scratch)
    files = {name: exported[name] for name in acoustic.networks}
    inherited = teacher.settings.provenance
    provenance: dict[str, Any] = {**network_config.provenance, "teacher": inherited}
    provenance["voices"] = [asdict(voice) for voice in voices if isinstance(voice, PiperVoice)]
    # The teacher's search weights were set for its own units, and the student has learned noise rather than denoising.
    own = {
        "acoustic": acoustic,
        "search": None,
        "second_look": False,
        "calibration": load_default_calibration("distilled"),
    }
    settings = teacher.settings.model_copy(update=own | {"provenance": provenance})
    save_model(output, settings, files, get_component_files(teacher.directory, teacher.settings), teacher.decoder.lm)
