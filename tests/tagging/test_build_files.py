"""Mixed sources, and the warnings and the report on examples."""

import numpy as np
import pytest

from entendre.domain.build_files import read_domain_files
from entendre.domain.examples import intent_of
from entendre.errors import InputError
from entendre.tagging.generation import TrainingSentence
from entendre.tagging.intent_fitting import fit_intent_classifier
from entendre.tagging.report import build_example_report, check_examples, check_listed_values
from entendre.tagging.training_set import build_training_set
from entendre.text.tags import format_tagged


def write_files(directory, contents):
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(content, encoding="utf-8")
    return read_domain_files([directory], None)


def test_rasa_data_directory_is_read_as_it_is(tmp_path):
    files = write_files(
        tmp_path,
        {
            "nlu.yml": 'version: "3.1"\nnlu:\n- intent: fly\n  examples: |\n    - fly to [Oslo](city)\n',
            "lookups/city.yml": "nlu:\n- lookup: city\n  examples: |\n    - Lima\n",
            "stories.yml": 'version: "3.1"\nstories:\n- story: a\n  steps:\n  - intent: fly\n',
            "rules.yml": "rules: []\n",
            "responses.yml": "responses:\n  utter_greet:\n  - text: Hello\n",
            "README.txt": "Training data.\n",
            ".backup/old.tsv": "old\tignored\n",
            "built/model.json": "{}",
        },
    )
    assert [(format_tagged(own.tokens), intent_of(own.tokens)) for own in files.examples] == [
        ("fly to <city Oslo >", "fly"),
        ("fly to <city Lima >", "fly"),
    ]


def test_lists_alone_are_no_domain(tmp_path):
    with pytest.raises(InputError, match="needs templates or examples"):
        write_files(tmp_path, {"lists.yaml": "lists: {size: {values: [small]}}"})


def test_each_warning_names_its_file_and_line(tmp_path):
    examples = "order\ta <size small > tea\norder\ta <size huge > tea\norder\tStop!\nhalt\tstop\n"
    lists = "lists:\n  size: {values: [small]}\n  sise: {values: [large]}\n"
    files = write_files(tmp_path, {"a.tsv": examples, "b.yaml": lists})
    warnings = [*check_examples(files), *check_listed_values(build_training_set(files, False))]
    expected = [
        "a.tsv:4: 'stop' is under the intent 'halt', and at a.tsv:3 under the intent 'order'",
        "a.tsv:4: the intent 'halt' has one example",
        "b.yaml:3: no example shows the slot 'sise'",
        "a.tsv:2: 'huge' is not a value of the slot 'size'",
    ]
    for warning, prefix in zip(warnings, expected, strict=True):
        assert warning.replace(f"{tmp_path}/", "").startswith(prefix)


def test_report_finds_a_planted_wrong_label(tmp_path):
    lines = [f"{intent}\t{intent} {word}" for intent in ("north", "south") for word in "abcde"] + ["north\tsouth f"]
    data = build_training_set(write_files(tmp_path, {"a.tsv": "\n".join(lines)}), False)
    embeddings = np.array([[["north" in own.words, "south" in own.words, 0]] * 2 for own in data.sentences], np.float32)
    background = np.array([[[0, 0, 1]] * 2, [[0, 0, -1]] * 2], np.float32)
    _, scores = fit_intent_classifier(data.sentences, embeddings, data.background[:2], background, len(data.classes))
    report = build_example_report(data, scores)
    assert (report.accuracy, report.confusions) == (10 / 11, [("north", "south", 1)])
    assert report.suspects == [(f"{tmp_path / 'a.tsv'}:11", "south f", "north", "south")]


def test_held_out_scores_equal_those_of_a_refit():
    rng = np.random.default_rng(0)
    sentences = [TrainingSentence(("word",), (), 1 + row % 2, row // 2) for row in range(12)]
    embeddings = rng.normal(size=(12, 2, 16)).astype(np.float32)
    background = sentences[:1], np.zeros((1, 2, 16), np.float32), 3
    _, held_out_scores = fit_intent_classifier(sentences, embeddings, *background)
    refitted, _ = fit_intent_classifier(sentences[2:], embeddings[2:], *background)
    scores, _ = refitted.compute_scope_features(refitted.featuriser.compute_features([["word"]] * 2, embeddings[:2]))
    np.testing.assert_allclose(held_out_scores[:2, 1:], scores[:, 1:], atol=0.01)
