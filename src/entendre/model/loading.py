"""Assembling the inference stages that a model directory lists."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from entendre.acoustic.base import AcousticModel
from entendre.model.acoustic_frontend import AcousticFrontend
from entendre.model.segment_decoder import SegmentDecoder
from entendre.model.settings import ModelSettings
from entendre.nlu.component import ComponentContext
from entendre.nlu.pipeline import NluPipeline
from entendre.nlu.registry import get_component_class
from entendre.nlu.values import ValueNormaliser
from entendre.nlu.verification import Verifier


def load_segment_decoder(
    directory: Path, settings: ModelSettings, threads: int | None, frontend: AcousticFrontend | None = None
) -> SegmentDecoder:
    frontend = frontend or AcousticFrontend.load(directory, settings, threads)
    lm = None
    if settings.lm:
        from entendre.lm import load_lm  # slow to import

        lm = load_lm(directory / settings.lm)
    context = replace(create_component_context(settings, frontend.model), lm=lm, threads=threads)
    components = tuple(
        get_component_class(entry.kind).load(directory, entry.settings, context) for entry in settings.components
    )
    decoder = next(decoder for component in components if (decoder := component.decoder))

    def align_units(log_probs: np.ndarray) -> np.ndarray:
        return next((path.frame_units for path in decoder.find_paths(log_probs)), np.zeros(0, np.int64))

    normaliser = ValueNormaliser(settings.language, settings.values)
    verifier = Verifier(settings.language, settings.calibration)
    pipeline = NluPipeline(components, settings.domain_schema, normaliser, verifier, settings.threshold)
    return SegmentDecoder(replace(frontend, align_units=align_units), pipeline, settings.second_look)


def create_component_context(settings: ModelSettings, acoustic: AcousticModel) -> ComponentContext:
    return ComponentContext(
        settings.language,
        acoustic.units,
        acoustic.frame_s,
        settings.search,
        grammar_search=settings.grammar_search,
        calibration=settings.calibration,
    )
