import json
import subprocess
import sys

import pytest
import torch
import transformers
from typer.testing import CliRunner

from entendre.cli.tag import app
from entendre.domain.tagger import Concept, Tagger, Tagging
from entendre.errors import InputError
from entendre.nlu.schema import DomainSchema
from entendre.nlu.tagger import TaggerComponent
from entendre.nlu.values import ValueNormaliser
from entendre.records import Word
from entendre.tagging import jobs
from entendre.tagging.measure import measure
from entendre.text.tags import Span, parse_tagged

DOZEN = """\
nlu:
- intent: Call
  examples: |
    - call [Ada](name)
    - please call [Grace Hopper](name)
    - phone [Alan](name) now
    - can you ring [mum](name:Mother) for me
- intent: Book
  examples: |
    - book [Studio B-12](room)
    - book the [attic](room) for [Ada](name)
    - please reserve the [library](room)
    - i need to reserve the [green room](room) now
- intent: Weather
  examples: |
    - what is the weather in [Oslo](city)
    - will it rain in [New York](city)
    - weather for [Lima](city) please
    - is it sunny in [Cairo](city)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    (folder / "nlu.yml").write_text(DOZEN)
    jobs.train([folder / "nlu.yml"], folder / "tagger", "en", epochs=400, seed=0)
    return folder / "tagger"


def labelled(folder, text):
    words = tuple(Word(word, index, index + 0.5, 0.8) for index, word in enumerate(text.split()))
    return ValueNormaliser().build_result(TaggerComponent(Tagger(folder), folder, DomainSchema()).tag_words(words))


@pytest.mark.parametrize(
    ("text", "intent", "slots"),
    [
        ("please phone zorblatt", "Call", {"name": "zorblatt"}),
        ("will it rain in timbuktu", "Weather", {"city": "timbuktu"}),
        ("call mum", "Call", {"name": "Mother"}),
        ("please reserve studio b twelve", "Book", {"room": "Studio B-12"}),
        ("Book Studio B-12!", "Book", {"room": "Studio B-12"}),
        ("seven purple elephants danced across the stage", None, {}),
        ("", None, {}),
    ],
)
def test_a_dozen_examples_carry_over_to_new_wordings_and_values(folder, text, intent, slots):
    result = labelled(folder, text)
    assert (result.intent, {slot.name: slot.value for slot in result.slots}) == (intent, slots)


def test_a_slot_takes_its_times_and_confidence_from_its_words(folder):
    [slot] = labelled(folder, "call grace hopper").slots
    assert (slot.heard, slot.start, slot.end) == ("grace hopper", 1, 2.5)
    assert 0.6 < slot.confidence <= 0.8


def test_applying_needs_no_torch_and_keeps_every_line(folder, tmp_path):
    (tmp_path / "in.txt").write_text("Call Ada!\n\n>\n")
    script = "import sys; sys.modules['torch'] = None; from entendre.cli.tag import app; app()"
    command = [sys.executable, "-c", script, "apply", folder, tmp_path / "in.txt", "-o", tmp_path / "out.txt"]
    subprocess.run(command, check=True)
    assert (tmp_path / "out.txt").read_text() == "Call\tCall <name Ada! >\n\n\\>\n"


def test_a_recognisers_output_becomes_a_hypothesis_file(folder, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"id": "a", "text": "phone alan", "intent": null, "slots": []}\n')
    jobs.apply(jobs.open_tagger(str(folder), {"name": "who"}), tmp_path / "in.jsonl", tmp_path / "out.jsonl")
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert row == {"id": "a", "text": "phone <who alan >", "intent": "Call"}


def test_entities_are_learned_from_columns_as_they_are_written(tmp_path):
    names = "Anna Boris Chloé David Émile Farid Gaël Hugo".split()  # noqa: SIM905
    for file, people in (("train.txt", names), ("test.txt", ["Hanna", "Doris"])):
        (tmp_path / file).write_text("".join(f"voici O\n{name} B-pers\n. O\n\n" for name in people), encoding="utf-8")
    jobs.train([tmp_path / "train.txt"], tmp_path / "tagger", None, epochs=200, seed=0)
    scores = json.loads(
        CliRunner().invoke(app, ["eval", f"{tmp_path}/tagger", f"{tmp_path}/test.txt", "--json"]).stdout
    )
    assert (scores["f1"], scores["expected"]) == (1, 2) and "intent_accuracy" not in scores


def test_training_never_replaces_other_files(folder):
    with pytest.raises(InputError, match="not a tagger's folder"):
        jobs.train([folder.parent / "nlu.yml"], folder.parent, None, None, 0)


def test_f1_is_strict():
    found = Tagging([Concept(Span("a", 0, 1)), Concept(Span("b", 1, 2))])
    scores = measure(lambda words: found, [parse_tagged("<a x > <b y z > <a w >")])
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx((1 / 2, 1 / 3, 2 / 5))


def test_a_token_classifier_stands_in_past_its_longest_input(tmp_path):
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "see", "ada", "love", "##lace"]
    labels = dict(enumerate(["O", "B-PER", "I-PER"]))
    config = transformers.BertConfig(
        vocab_size=9, hidden_size=4, num_hidden_layers=0, num_attention_heads=1, id2label=labels
    )
    network = transformers.BertForTokenClassification(config)
    with torch.no_grad():  # each piece's label is planted in its embedding
        network.bert.embeddings.word_embeddings.weight[:] = 100 * torch.eye(4)[[0, 0, 0, 0, 0, 0, 1, 2, 0]]
        network.classifier.weight[:] = torch.eye(3, 4)
    network.save_pretrained(tmp_path)
    pieces = {piece: index for index, piece in enumerate(vocabulary)}
    transformers.BertTokenizer(pieces, model_max_length=8).save_pretrained(tmp_path)
    found = jobs.open_tagger(str(tmp_path), {"per": "pers"})(["see", "ada", "lovelace"] * 3)
    assert found.spans == [Span("pers", start, start + 2) for start in (1, 4, 7)]
