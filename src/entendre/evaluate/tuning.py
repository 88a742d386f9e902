"""Tuning a model's search on labelled audio."""

from dataclasses import replace

from entendre.audio.read import read_audio
from entendre.errors import InputError
from entendre.evaluate.evaluation import read_labelled_rows
from entendre.io.files import PathLike
from entendre.model.directory import get_acoustic_files, save_model
from entendre.model.model import Model
from entendre.nlu.paths import decode_result
from entendre.records import Result
from entendre.runtime.progress import track
from entendre.scoring import Scores, score
from entendre.search.tuning import tune


def tune_model(model: Model, manifest: PathLike, output: PathLike) -> tuple[Scores, Scores]:
    """Save a copy of `model` with the search weights that suit `manifest` best. Return its scores before and after."""
    if model.decoder.lm is None:
        raise InputError(f"{model.directory}: has no n-gram model to weigh; build it with --text, or train it")
    rows = read_labelled_rows(manifest)
    clips = (read_audio(row.audio_path, row.start, row.stop, row.channel) for row in track(rows, "Listening"))
    matrices = [model.encode(clip).log_probs for clip in clips]

    def scored(results: list[Result]) -> Scores:
        return score(rows, [replace(result, id=row.id) for row, result in zip(rows, results, strict=True)])

    def error(results: list[Result]) -> float:
        scores = scored(results)
        concepts = None if model.pipeline.classifies_intent else scores.get("concept_value_error_rate")
        return (scores.get("word_error_rate") or 0) + (concepts or 0)

    options = tune(model.decoder, matrices, error, decode_result)
    acoustic_files = get_acoustic_files(model.directory, model.settings)
    names = model.settings.files.keys() - acoustic_files.keys()
    other_files = {name: model.directory / name for name in names if not name.startswith(f"{model.settings.lm}/")}
    save_model(
        output, model.settings.model_copy(update={"search": options}), acoustic_files, other_files, model.decoder.lm
    )
    tuned = model.decoder.with_options(**options.model_dump())
    before, after = (
        scored([decode_result(decoder, matrix) for matrix in matrices]) for decoder in (model.decoder, tuned)
    )
    return before, after
