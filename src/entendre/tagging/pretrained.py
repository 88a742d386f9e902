"""A pretrained token classifier from transformers, standing in for a tagger trained here."""

from collections.abc import Sequence

import torch
import transformers

from entendre.convert.download import download
from entendre.domain.tagger import Concept, Tagging
from entendre.errors import InputError
from entendre.text.tags import Span

_LONGEST = 512  # pieces; a longer sentence is read in windows


class PretrainedTagger:
    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = download(name)
        try:
            self._network, report = transformers.AutoModelForTokenClassification.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, output_loading_info=True
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
        except (OSError, ValueError) as error:
            raise InputError(f"{name}: neither a tagger's folder nor a token classifier in safetensors") from error
        if report["missing_keys"]:
            raise InputError(f"{name}: has not been trained to classify tokens; try dslim/bert-base-NER")
        self._longest = min(self._tokenizer.model_max_length, _LONGEST)

    def tag(self, words: Sequence[str]) -> Tagging:
        """Entities, named by the classifier's labels in lower case."""
        concepts: list[Concept] = []
        for index, (label, probability) in sorted(self._labels(words).items()):
            position, name = (label[0], label[2:].lower()) if label[1:2] == "-" else ("I", label.lower())
            if concepts and position in "IEL" and concepts[-1].span[::2] == (name, index):
                span, before = concepts.pop()
                concepts.append(Concept(span._replace(end=index + 1), min(before, probability)))
            elif label != "O":
                concepts.append(Concept(Span(name, index, index + 1), probability))
        return Tagging(concepts)

    @torch.inference_mode()
    def _labels(self, words: Sequence[str]) -> dict[int, tuple[str, float]]:
        """The label of each word's first piece, and its probability."""
        windows = self._tokenizer(
            list(words) or [""],
            is_split_into_words=True,
            truncation=True,
            max_length=self._longest,
            return_overflowing_tokens=True,
        )
        labels: dict[int, tuple[str, float]] = {}
        for window, pieces in enumerate(windows["input_ids"]):
            probabilities, best = self._network(torch.tensor([pieces])).logits[0].softmax(dim=-1).max(dim=-1)
            for word, label, probability in zip(
                windows.word_ids(window), best.tolist(), probabilities.tolist(), strict=True
            ):
                if word is not None:
                    labels.setdefault(word, (self._network.config.id2label[label], probability))
        return labels
