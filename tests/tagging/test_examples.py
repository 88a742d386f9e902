import pytest

from entendre.domain.examples import is_examples, move_clitics_out, read_examples, without_values
from entendre.errors import InputError
from entendre.text.tags import CLOSE, SemanticTag, format_tagged

RASA = """\
version: "3.1"
nlu:
- intent: travel/train
  examples: |
    - go to [Paris]{"entity": "city", "role": "to"}
    - leave [NYC](city), [2](seats:two) seats
- intent: no
  examples:
  - text: |
      no thanks
    metadata: {sentiment: neutral}
- synonym: New York
  examples: |
    - nyc
    - the big apple
- lookup: city
  examples: |
    - Oslo
- regex: seats
  examples: |
    - \\d+
stories: []
"""


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def test_rasa_entities_roles_synonyms_and_lookups(tmp_path):
    path = written(tmp_path, "nlu.yml", RASA)
    examples = read_examples(path)
    assert is_examples(path)
    assert [(format_tagged(tokens), tokens[-1].name) for tokens in examples] == [
        ("go to <city.to Paris >", "travel"),
        ("leave <city NYC > , <seats 2 > seats", "travel"),
        ("no thanks", "no"),
        ("go to <city.to Oslo >", "travel"),
        ("leave <city nyc > , <seats 2 > seats", "travel"),
        ("leave <city the big apple > , <seats 2 > seats", "travel"),
    ]
    assert examples[1][1:5] == [SemanticTag("open", "city"), "NYC", SemanticTag("value", '"New York"'), CLOSE]
    assert SemanticTag("value", '"two"') in examples[1]
    assert len(without_values(examples)[1]) == len(examples[1]) - 2


def test_tagged_lines_with_and_without_an_intent(tmp_path):
    path = written(tmp_path, "lines.txt", "# calls\nCall\tring <name Ada >\n\njust words\n")
    assert read_examples(path) == [
        ["ring", SemanticTag("open", "name"), "Ada", CLOSE, SemanticTag("intent", "Call")],
        ["just", "words"],
    ]


EXAMPLES = [
    ("MakeCall", "ring <name Ada > , please"),
    ("MakeCall", "phone home; now"),
    ("book_room", "I need a room"),
    ("book_room", "reserve"),
]


@pytest.mark.parametrize("delimiter", ["\t", " \t ", ",", ", ", ";", " | ", " ", "    "])
@pytest.mark.parametrize("header", [[], [("Intent", "Text")]])
@pytest.mark.parametrize("column_order", [1, -1])
def test_delimiter_header_and_column_order_do_not_change_the_examples(tmp_path, delimiter, header, column_order):
    content = "".join(delimiter.join(cells[::column_order]) + "\n" for cells in header + EXAMPLES)
    examples = read_examples(written(tmp_path, "examples.txt", content))
    assert [(tokens[-1].name, format_tagged(tokens)) for tokens in examples] == EXAMPLES


def test_spreadsheet_export_is_read_as_examples(tmp_path):
    path = written(tmp_path, "a.csv", 'Bank examples,\ntext,intent\n"yes, ""that"" one",affirm\n,\nsavings,\n')
    assert is_examples(path)
    assert read_examples(path) == [["yes,", '"that"', "one", SemanticTag("intent", "affirm")], ["savings"]]
    assert not is_examples(written(tmp_path, "b.csv", "audio,text,intent\na.wav,yes,affirm\n"))


def test_sentences_without_intents_keep_their_first_word(tmp_path):
    sentences = ["well, call <name Ada >", "call <name Bo >", "McDonald is here", "play jazz"]
    assert list(map(format_tagged, read_examples(written(tmp_path, "a.txt", "\n".join(sentences))))) == sentences


def test_rasa_affix_is_in_the_span_and_not_in_the_value(tmp_path):
    content = (
        "nlu:\n- intent: a\n  examples: |\n    - [Friday](day)'s agenda\n    - à l'[hôtel](place) at [5](hour)pm\n"
        "- lookup: day\n  examples: |\n    - Monday\n"
    )
    examples = read_examples(written(tmp_path, "nlu.yml", content))
    assert list(map(format_tagged, examples)) == [
        "<day Friday's > agenda",
        "à <place l'hôtel > at <hour 5 > pm",
        "<day Monday's > agenda",
    ]
    values = [token.name for tokens in examples for token in tokens if getattr(token, "kind", "") == "value"]
    assert values == ['"Friday"', '"hôtel"', '"Monday"']
    assert [format_tagged(move_clitics_out(tokens, "en")) for tokens in examples] == [
        "<day Friday > 's agenda",
        "à <place l'hôtel > at <hour 5 > pm",
        "<day Monday > 's agenda",
    ]


def test_templates_are_not_examples(tmp_path):
    assert not is_examples(written(tmp_path, "home.yaml", "language: en\nintents:\n  nlu: {}\n"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "ok\nCall\tring <name Ada\n", r"a.txt:2: unbalanced"),
        ("a.txt", "Call\tring <name Bo >\nring <name Ada >\tCall\n", r"a.txt:2: a line is an intent"),
        ("a.txt", "Call\tring her\nCall\tphone him\ndial them\tCall\n", r"a.txt:3: .*sentence column"),
        ("a.txt", "Call\tring her\nCall phone him\n", r"a.txt:2: 'Call' could be an intent"),
        ("a.txt", "Call\tring her\nBookRoom, a room\n", r"a.txt:2: 'BookRoom' could be an intent"),
        ("a.txt", "greet hi\ngreet good day\nleave bye\nleave so long\n", r"a.txt:1: 'greet' could be an intent"),
        ("a.txt", "yes, please\nno, thanks\n", r"a.txt:1: 'yes' could be an intent"),
        ("a.txt", "1\tCall\tring her\n", r"a.txt:1: a line is an intent"),
        ("a.txt", "\n", "holds no examples"),
        ("a.yml", "nlu: 3\n", "a list under 'nlu:'"),
        ("a.yml", "nlu:\n- intent: a\n  exemples: x\n", r"a.yml:3: .*did you mean 'examples'"),
        ("a.yml", "nlu:\n- intent: a\n", r"a.yml:2: 'a' needs 'examples"),
        ("a.yml", "nlu:\n- intent: a\n  examples: |\n    - hi\n    - to [Oslo](city\n", r"a.yml:5: an entity is malf"),
        ("a.yml", "nlu:\n- intent: a\n  examples: |\n    - [Oslo]{city}\n", r"a.yml:4: .*must be JSON"),
        ("a.yml", RASA.replace("lookup: city", "lookup: citty"), r"a.yml:16: .*did you mean 'city'"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_examples(written(tmp_path, name, text))
