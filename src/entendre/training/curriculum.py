"""Training the chains of a recipe: between stages the weights are kept and the output layer is reset."""

import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from entendre.corpus import Row
from entendre.errors import InputError, require_torch
from entendre.io.outputs import open_work_directory, write_atomically
from entendre.lm import NgramModel
from entendre.model.directory import check_target
from entendre.nlu.paths import decode_result
from entendre.records import Result
from entendre.scoring import CONVENTIONS, Scores, score
from entendre.text.values import learn_values, normalised_value
from entendre.training.data import Data, prepare, read_checked, reference
from entendre.training.decoding import DEFAULT_ORDER, Decoding, compare_decodings, language_model
from entendre.training.digests import audio_digest, compute_state_digest, digest
from entendre.training.options import TrainOptions
from entendre.training.recipe import Chain, Recipe, Stage, Step, chain_name, format_chain_slug, read_recipe
from entendre.training.results import ChainResult, format_results_table, format_transcripts
from entendre.training.train import save_trained
from entendre.training.trained import Trained
from entendre.training.trainer import AcousticTrainer, Epoch, Example

if TYPE_CHECKING:
    from entendre.training.neural.trainer import CtcTrainer

_HISTORY_FILE = "history.json"
_HISTORY = TypeAdapter(list[Epoch])

_log = logging.getLogger(__name__)


def train_recipe(path: Path, output: Path, overrides: dict[str, Any] | None = None) -> str:
    """Train every chain with every seed, and return the table of results.

    `output` gets the last chain's model for the first seed. The directory `{output}-chains` keeps every chain's model
    and hypotheses, and the weights after every stage, which later runs reuse.
    """
    recipe = read_recipe(path, overrides)
    chains_directory = output.resolve().with_name(f"{output.resolve().name}-chains")
    model_directories = {
        (chain, seed): chains_directory / _format_model_name(recipe, chain, seed)
        for chain in recipe.chains
        for seed in recipe.seeds
    }
    for directory in (output, *model_directories.values()):
        check_target(directory)
    require_torch()
    with open_work_directory(output) as work:
        curriculum = Curriculum(recipe, work, chains_directory / "stages")
        results: list[ChainResult] = []
        for (chain, seed), directory in model_directories.items():
            trained = curriculum.train_chain(chain, seed)
            results += (chain_results := curriculum.evaluate_chain(chain, trained))
            documents = format_transcripts(curriculum.get_references(chain[-1]), chain_results)
            save_trained(replace(trained, documents=documents), directory)
            if (chain, seed) == (recipe.chains[-1], recipe.seeds[0]):
                final = trained
        table = format_results_table(results, "test" if recipe.test else "dev")
        details = json.dumps([result.to_dict() for result in results], ensure_ascii=False, indent=1)
        save_trained(replace(final, documents={"results.md": table, "results.json": details}), output)
    return table


def _format_model_name(recipe: Recipe, chain: Chain, seed: int) -> str:
    order = recipe.stages[chain[-1].stage].options.order or DEFAULT_ORDER
    return f"{format_chain_slug(chain)}.seed{seed}.{order}gram"


class Curriculum:
    """Trains chains. `stage_cache` keeps each stage's weights under a digest of all that they depend on."""

    def __init__(self, recipe: Recipe, work: Path, stage_cache: Path) -> None:
        self._recipe, self._work, self._stage_cache = recipe, work, stage_cache
        self.histories: dict[tuple[Chain, int], list[Epoch]] = {}  # of each chain's last stage, by seed
        self._lms: dict[tuple[Step, int | None], NgramModel] = {}
        steps = dict.fromkeys(step for chain in recipe.chains for step in chain)
        stages = {name: stage for name, stage in recipe.stages.items() if any(name == step.stage for step in steps)}
        rows = _read_stages(stages, recipe.test)
        self._test = _make_ids_unique(next(iter(rows.values()))["test"])
        plain = {name: _prepare_stage(stage, rows[name]) for name, stage in stages.items()}
        self.data = {step: plain[step.stage].starred() if step.star else plain[step.stage] for step in steps}
        for chain in recipe.chains:
            self._get_lm(chain[-1])  # now, so that a bad text file does not wait for the training
        self._create_trainer(recipe.chains[-1][-1], recipe.seeds[0]).check_export()

    def train_chain(self, chain: Chain, seed: int, order: int | None = None) -> Trained:
        """Return the end of a chain, with its search tuned on its last stage's dev set."""
        trainer, data = self._create_trainer(chain[-1], seed), self.data[chain[-1]]
        trainer.restore(self._train_stages(chain, seed))
        options = self._get_options(chain[-1], seed)
        decodings = compare_decodings(trainer, data.dev, [Decoding(self._get_lm(chain[-1], order))], options.language)
        curves = {chain_name(chain[:end]): self.histories[chain[:end], seed] for end in range(1, len(chain) + 1)}
        return Trained(trainer, options, data, curves, decodings)

    def evaluate_chain(self, chain: Chain, trained: Trained) -> list[ChainResult]:
        """Return greedy and n-gram results, on the recipe's test set or else on the last stage's dev set."""
        step, results = chain[-1], []
        if not self.get_references(step):
            return []
        for decoding in (Decoding(), next(decoding for decoding in trained.decodings if decoding.lm)):
            hypotheses = self.decode(trained.trainer, decoding, step)
            scores, seed = self.score(hypotheses, step), trained.options.seed
            results.append(ChainResult(chain_name(chain), decoding.name, seed, scores, not step.star, hypotheses))
        return results

    def get_references(self, step: Step) -> list[Row]:
        return self._test or _make_ids_unique([reference(each.tokens, each.id) for each in self.data[step].dev])

    def decode(self, trainer: AcousticTrainer, decoding: Decoding, step: Step) -> list[Result]:
        """Return a hypothesis for each reference, with the slot values that the step's corpus teaches."""
        language = self._recipe.stages[step.stage].options.language
        values = learn_values(self.data[step].rows, language)
        examples = [Example.from_row(row) for row in self._test] or self.data[step].dev
        decoder = decoding.decoder(trainer)
        results = (decode_result(decoder, scores) for scores in trainer.scores(examples))
        hypotheses = []
        for row, result in zip(self.get_references(step), results, strict=True):
            slots = (replace(s, value=normalised_value(s.name, s.heard, values, language)) for s in result.slots)
            hypotheses.append(replace(result, id=row.id, slots=tuple(slots)))
        return hypotheses

    def score(self, hypotheses: Sequence[Result], step: Step) -> Scores:
        conventions = CONVENTIONS[self._recipe.conventions if self._test else "default"]
        language = self._recipe.stages[step.stage].options.language
        return score(self.get_references(step), hypotheses, replace(conventions, language=language))

    def _train_stages(self, chain: Chain, seed: int) -> Path:
        """Return the snapshot directory of a chain's last stage, after training the stages that have none."""
        trainer, data = self._create_trainer(chain[-1], seed), self.data[chain[-1]]
        previous = self._train_stages(chain[:-1], seed) if chain[:-1] else None
        options = self._get_options(chain[-1], seed).model_dump(mode="json", exclude={"order", "vocabulary"})
        corpora = [[(audio_digest(e), repr(e.tokens)) for e in part] for part in (data.train, data.dev)]
        initial_state = previous.name if previous else [compute_state_digest(trainer), trainer.encoder_digest]
        directory = self._stage_cache / digest(initial_state, options, corpora)
        if not directory.exists():
            if previous:
                trainer.restore(previous)
            trainer.reset_output()
            _log.info("Stage %s, seed %d", chain_name(chain), seed)
            history = trainer.fit(data.train, data.dev)
            with write_atomically(directory) as draft:
                draft.mkdir()
                trainer.snapshot(draft)
                (draft / _HISTORY_FILE).write_bytes(_HISTORY.dump_json(history))
        self.histories[chain, seed] = _HISTORY.validate_json((directory / _HISTORY_FILE).read_bytes())
        return directory

    def _create_trainer(self, step: Step, seed: int) -> "CtcTrainer":
        from entendre.training.neural.trainer import CtcTrainer

        return CtcTrainer(self._get_options(step, seed), self._work)

    def _get_options(self, step: Step, seed: int) -> TrainOptions:
        return self._recipe.stages[step.stage].options.model_copy(update={"seed": seed, "star": step.star})

    def _get_lm(self, step: Step, order: int | None = None) -> NgramModel:
        options = self._recipe.stages[step.stage].options
        options = options.model_copy(update={"order": order or options.order})
        if (step, options.order) not in self._lms:
            model = language_model(self.data[step], self._recipe.texts, options, "words", options.vocabulary)
            self._lms[step, options.order] = model
        return self._lms[step, options.order]


def _read_stages(stages: dict[str, Stage], test: Sequence[Path]) -> dict[str, dict[str, list[Row]]]:
    """Read and check every stage's corpora. One InputError reports the faults of all the stages."""
    rows, errors = {}, []
    for name, stage in stages.items():
        try:
            parts = {"train": stage.train, "dev": stage.dev, "test": test}
            rows[name] = read_checked(parts, needs_text=not stage.domain)
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise InputError("\n".join(dict.fromkeys(errors)))
    return rows


def _prepare_stage(stage: Stage, rows: dict[str, list[Row]]) -> Data:
    data = prepare(rows["train"], rows["dev"], stage.options.language, stage.domain)
    return data.words_only() if stage.words_only else data


def _make_ids_unique(rows: list[Row]) -> list[Row]:
    """Number the ids if any repeats, as it may across files."""
    if len({row.id for row in rows}) == len(rows):
        return rows
    return [row.model_copy(update={"id": f"{row.id} ({number})"}) for number, row in enumerate(rows, 1)]
