"""Training the text tagger."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch.nn.functional import nll_loss

from entendre.domain.examples import intent_of
from entendre.domain.tagger import NETWORK_FILE, SETTINGS_FILE, TaggerSettings
from entendre.errors import InputError
from entendre.runtime.progress import track
from entendre.tagging.batches import BATCH_SIZE, NO_TAG, Batch, LabelledSentence, Sampler
from entendre.tagging.network import TaggerNetwork, crf_loss
from entendre.tagging.slot_values import collect_slot_values
from entendre.text.normalise import spoken_tokens
from entendre.text.tags import CLOSE, SemanticTag, Token, words_and_spans

_log = logging.getLogger(__name__)

_EPOCHS = 30
_WORDS_SHOWN = (100_000, 1_500_000)  # the default schedule's bounds: a few seconds, and a few minutes
_LEARNING_RATE = 5e-3
_LONGEST = 48  # words; a longer example is cut between slots


def train_tagger(
    examples: Sequence[Sequence[Token]], folder: Path, language: str | None, *, epochs: int | None = None, seed: int = 0
) -> None:
    """Learn slots, and intents where examples have them, and write tagger.json and tagger.onnx into `folder`.

    With a `language` the tagger learns the words as they are spoken, to label a recogniser's output. With None it
    learns them as they are written, capitals and punctuation included.
    """
    forms = (spoken_tokens(tokens, language) if language else tokens for tokens in examples)
    sentences = [sentence for tokens in forms for sentence in _sentences(tokens)]
    if not any(sentence.spans or sentence.intent for sentence in sentences):
        raise InputError("no example has a slot or an intent to learn; write them as: Intent<TAB>call <name ada >")
    settings = _settings(sentences, language, collect_slot_values(examples, language))
    words = sum(len(sentence.words) for sentence in sentences)
    passes = epochs or min(max(_EPOCHS * words, _WORDS_SHOWN[0]), _WORDS_SHOWN[1]) / words
    _log.info("Training the text tagger on %s examples", f"{len(examples):,}")
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = TaggerNetwork(settings)
        _fit(network, Sampler(sentences, settings, seed), max(round(passes * len(sentences)), 1))
    folder.mkdir(parents=True, exist_ok=True)
    _export(network, settings, folder / NETWORK_FILE)
    (folder / SETTINGS_FILE).write_text(settings.model_dump_json(), encoding="utf-8")


def _export(network: TaggerNetwork, settings: TaggerSettings, path: Path) -> None:
    # Not `convert.export`: its exporter fixes an LSTM's output to the length of the example, and takes seconds.
    inputs = tuple(torch.from_numpy(array)[None] for array in settings.encode(["a"] * 5))
    axes = {name: {1: "length"} for name in ("words", "spellings")}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network.eval(), inputs, path, input_names=list(axes), dynamic_axes=axes, dynamo=False)


def _fit(network: TaggerNetwork, sampler: Sampler, count: int) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    shown = 0
    for batch in track(sampler.batches(count), "Training the tagger", total=count // BATCH_SIZE):
        shown += int((batch.tags[:, 0] != NO_TAG).sum())
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(20 * shown / count, 1.02 - shown / count)
        optimiser.zero_grad()
        _loss(network, batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step()


def _loss(network: TaggerNetwork, batch: Batch) -> torch.Tensor:
    words, spellings, tags, intents = map(torch.from_numpy, batch)
    tagged = tags[:, 0] != NO_TAG
    loss = nll_loss(network.count(words), intents, reduction="sum")
    if tagged.any():
        emissions, in_context = network.read(words[tagged], spellings[tagged])
        loss += nll_loss(in_context, intents[tagged], reduction="sum")
        loss += crf_loss(emissions, network.moves(), tags[tagged]).sum()
    return loss / BATCH_SIZE


def _sentences(tokens: Sequence[Token]) -> Iterator[LabelledSentence]:
    """One example, in parts if it is long and has no intent that its parts would not show."""
    intent = intent_of(tokens)
    start, inside = 0, False
    for end, token in enumerate(tokens, 1):
        inside = token != CLOSE and (inside or (isinstance(token, SemanticTag) and token.kind == "open"))
        if end == len(tokens) or (end - start >= _LONGEST and not inside and intent is None):
            words, spans = words_and_spans(tokens[start:end])
            if words:
                yield LabelledSentence(words, [span for span in spans if span.start < span.end], intent)
            start = end


def _settings(
    sentences: list[LabelledSentence], language: str | None, values: dict[str, dict[str, Any]]
) -> TaggerSettings:
    words = {word for sentence in sentences for word in sentence.words}
    return TaggerSettings(
        language=language,
        words=sorted({word.lower() for word in words}),
        characters=sorted(set("".join(words))),
        slots=sorted({span.name for sentence in sentences for span in sentence.spans}),
        intents=sorted({sentence.intent for sentence in sentences if sentence.intent}),
        values=values,
    )
