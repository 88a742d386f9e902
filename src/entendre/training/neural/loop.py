"""The training loop. `python -m` runs it in each process of a distributed job."""

import itertools
import logging
import math
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor, nn

from entendre.convert.precision import fast_dtype
from entendre.errors import EntendreError
from entendre.scoring import error_rate
from entendre.training.neural.batches import CtcBatch, SampledItem, bucket_by_length, load_batch, sample_epoch
from entendre.training.neural.checkpoint import JOB_FILE, TrainingCheckpoint, TrainingJob
from entendre.training.neural.config import FRAME_S
from entendre.training.neural.device import disable_cudnn_attention
from entendre.training.neural.network import build_network
from entendre.training.neural.prefetch import prefetch
from entendre.training.trainer import Epoch

CHECKPOINT_EVERY_S = 30
_EVALUATIONS = 10
_WARM_UP, _DECAY = 0.06, 0.7  # shares of the schedule, at its start and at its end
_TUNED_RATE = 0.03  # pretrained layers learn this much more slowly than new ones
_WEIGHT_DECAY = 0.05
_PRECISIONS = {torch.float32: "no", torch.float16: "fp16", torch.bfloat16: "bf16"}

_log = logging.getLogger("entendre.training")


class _OptimiserStep(NamedTuple):
    samples: list[SampledItem]
    seed: int  # of dropout and SpecAugment
    epoch_length: int  # in steps


class TrainingLoop:
    """Runs the job in a folder to its end. Batches and masks depend only on the seed and the step index."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._job = job = TrainingJob.model_validate_json((directory / JOB_FILE).read_bytes())
        self._accelerator = Accelerator(cpu=not torch.cuda.is_available(), mixed_precision=_PRECISIONS[fast_dtype()])
        checkpoint = TrainingCheckpoint.load(directory)
        self._progress, self._best = checkpoint.progress, checkpoint.groups.get("best")
        self._network = build_network(job.network_config)
        self._network.load_state_dict(checkpoint.groups["network"])
        self._network.masking.strength = job.masking
        self._device = self._accelerator.device
        self._network.to(self._device).train()
        self._pending_write: Future[None] | None = None
        self._parallel, self._optimiser = self._accelerator.prepare(
            self._network, _create_optimiser(self._network, checkpoint)
        )

    def run(self) -> None:
        progress = self._progress
        if progress.done:
            _log.info("Resuming the training at %.0f%%", 100 * min(progress.done, 1))
        self._start_time = time.monotonic() - progress.seconds
        self._saved_at = progress.seconds
        steps = prefetch(self._load_step, self._iterate_steps(progress.epoch, progress.batch), thread_count=1)
        with closing(steps), ThreadPoolExecutor(1) as self._writer, disable_cudnn_attention():
            while progress.done < 1:
                self._run_step(*next(steps))
            self._start_checkpoint()
            self._wait_for_checkpoint()

    def _iterate_steps(self, first_epoch: int, first_step: int) -> Iterator[_OptimiserStep]:
        job, accelerator = self._job, self._accelerator
        for epoch in itertools.count(first_epoch):
            batches = sample_epoch(job.train, job.batch_frames, np.random.default_rng([job.seed, epoch]))
            step_count = math.ceil(len(batches) / accelerator.num_processes)
            for step in range(first_step if epoch == first_epoch else 0, step_count):
                index = step * accelerator.num_processes + accelerator.process_index
                yield _OptimiserStep(batches[index % len(batches)], hash((job.seed, epoch, index)), step_count)

    def _load_step(self, step: _OptimiserStep) -> tuple[_OptimiserStep, CtcBatch]:
        return step, load_batch(step.samples, pin_memory=self._device.type == "cuda")

    def _run_step(self, step: _OptimiserStep, batch: CtcBatch) -> None:
        progress = self._progress
        if progress.seconds - self._saved_at >= CHECKPOINT_EVERY_S:
            self._start_checkpoint()
            _log.info("Epoch %d: %s", progress.epoch + 1, self._format_progress())
        torch.manual_seed(step.seed)
        loss = self.step(batch)
        progress.batch += 1
        self._record_step(loss, batch, (progress.epoch + progress.batch / step.epoch_length) / self._job.epochs)
        if progress.batch == step.epoch_length or progress.done >= 1:
            self._end_epoch()

    def step(self, batch: CtcBatch) -> Tensor:
        done = self._progress.done
        rate = self._job.learning_rate * min(0.02 + done / _WARM_UP, 1, (1 - done) / _DECAY)
        for group, share in zip(self._optimiser.param_groups, (1, _TUNED_RATE), strict=True):
            group["lr"] = rate * share
        targets = batch.targets.to(self._device, non_blocking=True)
        scores = self._forward(self._parallel, batch)
        total = nn.functional.ctc_loss(
            scores.transpose(0, 1), targets, self._count_output_frames(batch), batch.target_lengths, reduction="sum"
        )
        loss = total / max(len(batch.targets), len(batch.lengths))
        self._accelerator.backward(loss)
        self._accelerator.clip_grad_norm_(self._network.parameters(), 1.0)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss.detach()

    def _forward(self, network: nn.Module, batch: CtcBatch) -> Tensor:
        features, lengths = (tensor.to(self._device, non_blocking=True) for tensor in (batch.features, batch.lengths))
        return network(features.float(), lengths)

    def _count_output_frames(self, batch: CtcBatch) -> Tensor:
        return (batch.lengths * (self._job.network_config.feature_s / FRAME_S) + 1e-3).long().clamp(min=1)

    def _record_step(self, loss: Tensor, batch: CtcBatch, done: float) -> None:
        """The processes pool their clocks, so that they all stop at the same step."""
        progress = self._progress
        audio_s = int(batch.lengths.sum()) * self._job.network_config.feature_s * self._accelerator.num_processes
        own = torch.cat([loss[None], loss.new_tensor([time.monotonic() - self._start_time, audio_s])])
        mean_loss, progress.seconds, audio_s = self._accelerator.reduce(own, "mean").tolist()
        progress.audio_s += audio_s
        if not math.isfinite(mean_loss):
            raise EntendreError(f"training diverged in epoch {progress.epoch + 1}; try a lower --learning-rate")
        progress.losses.append(mean_loss)
        progress.done = max(done, progress.seconds / (self._job.seconds or math.inf))

    def _end_epoch(self) -> None:
        progress = self._progress
        loss, error = float(np.mean(progress.losses)), None
        evaluations = sum(epoch.dev_error is not None for epoch in progress.history)
        due = progress.done >= 1 or progress.done * _EVALUATIONS >= evaluations + 1
        if due and any(item.target for item in self._job.dev):
            error = self._measure_dev_error()
            if progress.best_error is None or error <= progress.best_error:
                progress.best_error = error
                self._best = {name: value.clone() for name, value in self._network.state_dict().items()}
            _log.info(
                "Epoch %d: loss %.3f, dev unit error %.1f%%; %s",
                progress.epoch + 1,
                loss,
                100 * error,
                self._format_progress(),
            )
        progress.history.append(Epoch(loss, error, progress.seconds))
        progress.epoch, progress.batch, progress.losses = progress.epoch + 1, 0, []

    def _format_progress(self) -> str:
        progress, done = self._progress, min(self._progress.done, 1)
        remaining = timedelta(seconds=round(progress.seconds * (1 - done) / max(done, 1e-9)))
        speed = progress.audio_s / max(progress.seconds, 1e-9)
        return f"{done:.0%} done at {speed:,.0f} times real time, {remaining} left"

    @torch.no_grad()
    def _measure_dev_error(self) -> float:
        """The edit distance of the greedy output, over letters, tags and intents alike."""
        self._network.eval()
        samples = [SampledItem(*item.copies[0], item.target) for item in self._job.dev]
        targets: list[Sequence[int]] = []
        outputs: list[Sequence[int]] = []
        for group in bucket_by_length(samples, 2 * self._job.batch_frames):
            batch = load_batch(group)
            best = self._forward(self._network, batch).argmax(-1).cpu()
            for sample, units, frames in zip(group, best, self._count_output_frames(batch), strict=True):
                targets.append(sample.target)
                outputs.append([unit for unit in units[:frames].unique_consecutive().tolist() if unit])
        self._network.train()
        return error_rate(targets, outputs)

    def _start_checkpoint(self) -> None:
        """Copy the state, and write the copy in a thread while training continues."""
        self._saved_at = self._progress.seconds
        if not self._accelerator.is_main_process:
            return
        self._wait_for_checkpoint()
        groups = {"network": self._network.state_dict(), "best": self._best or {}}
        if self._progress.done < 1:
            groups |= {f"optimiser {index}": state for index, state in self._optimiser.state_dict()["state"].items()}
        copies = {group: {name: value.clone() for name, value in named.items()} for group, named in groups.items()}
        checkpoint = TrainingCheckpoint(self._progress.model_copy(deep=True), copies)
        self._pending_write = self._writer.submit(checkpoint.save, self._directory)

    def _wait_for_checkpoint(self) -> None:
        if self._pending_write:
            self._pending_write.result()


def _create_optimiser(network: nn.Module, checkpoint: TrainingCheckpoint) -> torch.optim.Optimizer:
    new = [value for name, value in network.named_parameters() if not name.startswith("tuned.")]
    tuned = [value for name, value in network.named_parameters() if name.startswith("tuned.")]
    groups = [{"params": new}, {"params": tuned}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=_WEIGHT_DECAY, fused=True)
    saved = {int(name.split()[1]): state for name, state in checkpoint.groups.items() if name.startswith("optimiser")}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": saved})
    return optimiser


if __name__ == "__main__":
    _trainer = TrainingLoop(Path(sys.argv[1]))
    logging.basicConfig(format="%(message)s")
    _log.setLevel(logging.WARNING if torch.distributed.get_rank() else int(sys.argv[2]))
    _trainer.run()
    torch.distributed.destroy_process_group()
