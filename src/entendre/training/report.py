"""The training report: one HTML file that needs nothing else."""

import json
from pathlib import Path
from typing import Any

import jinja2

from entendre.training.decoding import headline
from entendre.training.line_chart import LineChart
from entendre.training.trained import Trained
from entendre.training.trainer import Epoch

REPORT_FILE = "report.html"
_WORST_SHOWN = 25


def render_report(trained: Trained, name: str, provenance: dict[str, Any]) -> str:
    scored = [(decoding.name, decoding.dev) for decoding in trained.decodings if decoding.dev]
    best = scored[0][1] if scored else None
    outcome = trained.self_training
    template = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined).render(
        name=name,
        data=trained.data,
        scored=scored,
        metrics=list(headline(best)) if best else [],
        concepts=best.concepts if best else {},
        worst=[utterance.to_dict() for utterance in best.worst[:_WORST_SHOWN]] if best else [],
        curves={stage: _build_curves(history) for stage, history in trained.curves.items()},
        self_training=outcome and (outcome.summary(), outcome.build_chart().render_data_url()),
        documents=trained.documents,
        provenance=json.dumps(provenance, ensure_ascii=False, indent=2),
    )


def _build_curves(history: list[Epoch]) -> list[LineChart]:
    errors = {number: 100 * epoch.dev_error for number, epoch in enumerate(history, 1) if epoch.dev_error is not None}
    loss_chart = LineChart("Epoch", "Training loss", {number: epoch.loss for number, epoch in enumerate(history, 1)})
    return [loss_chart, LineChart("Epoch", "Greedy unit error on dev (%)", errors)] if errors else [loss_chart]
