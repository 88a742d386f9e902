"""A CTC network in training."""

import hashlib
import logging
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import safetensors.torch
import torch

from entendre.acoustic.ctc import CtcSettings, CtcUnits
from entendre.errors import EntendreError, InputError
from entendre.training.data import alphabet, marks
from entendre.training.digests import digest, file_digest
from entendre.training.filtering import filter_rows
from entendre.training.neural import loop
from entendre.training.neural.batches import TrainingItem
from entendre.training.neural.checkpoint import CHECKPOINT_FILE, JOB_FILE, START_FILE, TrainingCheckpoint, TrainingJob
from entendre.training.neural.config import (
    ENCODER_FILE,
    FRAME_S,
    NETWORK_CONFIG_FILE,
    WEIGHTS_FILE,
    NetworkConfig,
    create_network_config,
    find_trained_base,
)
from entendre.training.neural.device import disable_cudnn_attention, get_device, measure_max_batch_frames
from entendre.training.neural.export import check_export, export_network
from entendre.training.neural.features import SPEEDS, FeatureCache
from entendre.training.neural.network import Network, TorchEncoder, build_network, export_frozen_encoder
from entendre.training.neural.schedule import CPU_BATCH_S, choose_schedule
from entendre.training.options import TrainOptions
from entendre.training.trainer import Epoch, Example

_HEAD_FILE = "head.onnx"
_PERTURBED_BELOW_S = 3600  # more speech than this gains too little from copies at other speeds to pay for them
_NOISY_MASKING = 1.5  # SpecAugment strength on pseudo-labels
_LEARNING_RATE, _SCRATCH_LEARNING_RATE = 3e-3, 1e-3
_MAX_CHECKED_OUTPUTS, _MAX_EMPTY_SHARE = 50, 0.2
_MAX_DEV_UTTERANCES = 500  # utterances that choose the best checkpoint

_log = logging.getLogger(__name__)


class CtcTrainer:
    """Checkpoints go in `work`: given the same folder and the same calls, a new trainer skips what was done."""

    frame_s = FRAME_S

    def __init__(self, options: TrainOptions, work: Path | None = None, features: Path | None = None) -> None:
        """`features` is a folder for them in place of the user's cache, for audio that will not be heard again."""
        self._options, self._work = options, work
        self._weights: dict[str, torch.Tensor] = {}
        self._network: Network | None = None
        self._perturbed: set[object] = set()  # the spans that have copies at other speeds
        self._device, gpu_encoder = get_device(), None
        if base := find_trained_base(options):  # it holds its encoder only as ONNX
            self.restore(base)
            self._encoder = base / ENCODER_FILE
        else:
            self.network_config = create_network_config(options)
            self._encoder = export_frozen_encoder(self.network_config)
            if self._device.type == "cuda" and not self.network_config.from_scratch:
                gpu_encoder = TorchEncoder(self.network_config, self._device)
        self._features = FeatureCache(self._encoder, torch.get_num_threads(), features, gpu_encoder)

    @property
    def units(self) -> CtcUnits:
        return CtcUnits(self.network_config.units, blank=0)

    @property
    def encoder_digest(self) -> str:
        return file_digest(self._encoder)

    def reset_output(self) -> None:
        """Forget the units and the output layer, as between the stages of a curriculum."""
        kept = {name: value for name, value in self._weights.items() if not name.startswith("output.")}
        self._set_state(self.network_config.model_copy(update={"units": [None, " "]}), kept)

    def fit(self, examples: Sequence[Example], dev: Sequence[Example], *, noisy: bool = False) -> list[Epoch]:
        self._add_units(examples)
        job = self.job(examples, dev, noisy)
        start = safetensors.torch.save(self._weights)
        # The schedule depends on the free GPU memory, so it is not in the key: a resumed run keeps its first one.
        settings = job.model_dump_json(exclude={"batch_frames", "epochs"})
        name = digest(settings, hashlib.sha256(start).hexdigest(), self._options.processes, self._options.epochs)
        with tempfile.TemporaryDirectory() as scratch:
            directory = (self._work or Path(scratch)) / f"fit-{name}"
            directory.mkdir(parents=True, exist_ok=True)
            if not (directory / CHECKPOINT_FILE).exists():
                (directory / JOB_FILE).write_text(job.model_dump_json(), encoding="utf-8")
                (directory / START_FILE).write_bytes(start)
            _run_job(directory, self._options.processes)
            result = TrainingCheckpoint.load(directory)
        self._set_state(self.network_config, result.groups.get("best") or result.groups["network"])
        self._check_output(examples, result.progress.history)
        return result.progress.history

    def job(self, examples: Sequence[Example], dev: Sequence[Example], noisy: bool = False) -> TrainingJob:
        """What `fit` will run. Features are computed here."""
        options, feature_s = self._options, self.network_config.feature_s
        examples = self._filter_alignable(examples)
        train = self._create_items(examples)
        seconds = feature_s * sum(item.copies[0][1] for item in train)
        if seconds < _PERTURBED_BELOW_S and not noisy:
            self._perturbed.update(example.span for example in examples)
        chosen = [index for index, example in enumerate(examples) if example.span in self._perturbed]
        for speed in SPEEDS[1:]:
            for index, file in zip(chosen, self._features.files([examples[i] for i in chosen], speed), strict=True):
                train[index].copies.append(_describe_features(file))
        batch_s, epochs = choose_schedule(seconds, self._measure_capacity_s(train), options, noisy)
        _log.info(
            "Training on %s utterances, %.1f minutes, for %d epochs in batches of %.0f s",
            *(f"{len(train):,}", seconds / 60, epochs, batch_s),
        )
        return TrainingJob(
            network_config=self.network_config,
            train=train,
            dev=self._create_items(dev[:: math.ceil(len(dev) / _MAX_DEV_UTTERANCES) or 1]),
            seed=options.seed,
            epochs=epochs,
            seconds=options.minutes and 60 * options.minutes,
            learning_rate=options.learning_rate
            or (_SCRATCH_LEARNING_RATE if self.network_config.from_scratch else _LEARNING_RATE),
            batch_frames=math.ceil(batch_s / feature_s),
            masking=_NOISY_MASKING if noisy else 1,
        )

    def _measure_capacity_s(self, items: Sequence[TrainingItem]) -> float:
        """Return the most seconds of audio that a batch may hold on this device."""
        if self._device.type != "cuda":
            return CPU_BATCH_S
        config = self.network_config
        # Attention and CTC take the most memory per frame on the longest utterance.
        frame_count = max(frames for item in items for _, frames in item.copies)
        shape = math.ceil(CPU_BATCH_S / config.feature_s / frame_count), frame_count, config.feature_width
        target_length = max(len(item.target) for item in items)
        network = build_network(config).to(self._device).train()
        return config.feature_s * measure_max_batch_frames(network, shape, target_length)

    def scores(self, examples: Sequence[Example]) -> Iterator[np.ndarray]:
        network = self._get_network().to(self._device)
        for file in self._features.files(examples):
            with torch.no_grad(), disable_cudnn_attention():
                scores = network(torch.from_numpy(np.load(file)).to(self._device).float()[None])
            yield scores[0].cpu().numpy()

    def snapshot(self, directory: Path) -> None:
        (directory / NETWORK_CONFIG_FILE).write_text(self.network_config.model_dump_json(), encoding="utf-8")
        (directory / WEIGHTS_FILE).write_bytes(safetensors.torch.save(self._weights))

    def restore(self, directory: Path) -> None:
        self._set_state(NetworkConfig.read(directory), safetensors.torch.load((directory / WEIGHTS_FILE).read_bytes()))

    def check_export(self) -> None:
        """Raise EntendreError unless this architecture can be exported, so that no training is lost to that."""
        check_export(self.network_config)

    def export(self, directory: Path) -> tuple[CtcSettings, dict[str, Path]]:
        export_network(self._get_network().cpu(), self.network_config, directory / _HEAD_FILE)
        self.snapshot(directory)
        files = {name: directory / name for name in (_HEAD_FILE, NETWORK_CONFIG_FILE, WEIGHTS_FILE)}
        settings = CtcSettings(
            networks=[ENCODER_FILE, _HEAD_FILE], frame_s=FRAME_S, units=self.network_config.units, blank=0
        )
        return settings, files | {ENCODER_FILE: self._encoder}

    def _set_state(self, network_config: NetworkConfig, weights: dict[str, torch.Tensor]) -> None:
        self.network_config, self._weights, self._network = network_config, weights, None

    def _get_network(self) -> Network:
        if self._network is None:
            self._network = build_network(self.network_config).eval()
            self._network.load_state_dict(self._weights)
        return self._network

    def _add_units(self, examples: Sequence[Example]) -> None:
        """Give the output layer a row for each new letter and mark, and start any weights that have no value yet."""
        units = list(dict.fromkeys([*self.network_config.units, *sorted(alphabet(examples)), *sorted(marks(examples))]))
        network_config = self.network_config.model_copy(update={"units": units})
        torch.manual_seed(self._options.seed)
        weights = build_network(network_config).state_dict()
        for name, known in self._weights.items():
            weights[name] = torch.cat([known, weights[name][len(known) :]]) if name.startswith("output.") else known
        self._set_state(network_config, {name: value.contiguous() for name, value in weights.items()})

    def _create_items(self, examples: Sequence[Example]) -> list[TrainingItem]:
        units, items = self.units, []
        for example, file in zip(examples, self._features.files(examples), strict=True):
            target = units.encode(example.tokens)
            frames = len(target) + sum(first == second for first, second in pairwise(target))
            items.append(
                TrainingItem(
                    [_describe_features(file)],
                    target,
                    math.ceil(frames * FRAME_S / self.network_config.feature_s - 1e-6),
                )
            )
        return items

    def _filter_alignable(self, examples: Sequence[Example]) -> list[Example]:
        cause = f"the transcript is too long for the audio (over {1 / FRAME_S:.0f} letters and tags a second)"
        return filter_rows(
            examples, [item.fewest_frames <= item.copies[0][1] for item in self._create_items(examples)], cause
        )

    def _check_output(self, examples: Sequence[Example], history: list[Epoch]) -> None:
        spoken = [example for example in examples if example.tokens]
        checked = spoken[:: math.ceil(len(spoken) / _MAX_CHECKED_OUTPUTS) or 1]
        empty_count = sum(not (scores.argmax(axis=1) > 1).any() for scores in self.scores(checked))
        if empty_count > _MAX_EMPTY_SHARE * len(checked):
            _log.warning(
                "the output is empty for %d of %d training utterances, though the loss went from %.2f to %.2f. CTC "
                "learns blanks before it learns letters: train for more epochs, or start from a pretrained encoder. "
                "If that changes nothing, check that the transcripts belong to their audio",
                empty_count,
                len(checked),
                history[0].loss,
                history[-1].loss,
            )


def _describe_features(file: Path) -> tuple[str, int]:
    return str(file), len(np.load(file, mmap_mode="r"))


def _run_job(directory: Path, processes: int) -> None:
    if processes == 1:
        loop.TrainingLoop(directory).run()
        return
    if torch.cuda.is_available() and processes > torch.cuda.device_count():
        raise InputError(f"--processes is {processes}, and there are {torch.cuda.device_count()} GPUs")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    worker = [f"--nproc-per-node={processes}", "-m", loop.__name__, str(directory), str(_log.getEffectiveLevel())]
    threads = str(max(torch.get_num_threads() // processes, 1))
    if subprocess.run([*launcher, *worker], env=os.environ | {"OMP_NUM_THREADS": threads}).returncode:
        raise EntendreError("a training process failed, as its messages above say; run again to resume")
