"""From raw text to a model, through the library and the commands."""

import json
import logging
import random

import pytest
from typer.testing import CliRunner

from entendre.cli.lm import app
from entendre.errors import InputError
from entendre.lm import load_lm
from entendre.lm.sources import model_from_sources, read_sentences
from entendre.lm.text import EncodedCorpus
from entendre.lm.tokeniser import split_words, tokenise
from entendre.text.tags import CLOSE, SemanticTag


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return write


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False).stdout


def test_paragraphs_become_spoken_sentences(write):
    path = write("a.txt", 'Dr. Lee paid 2.5%. "Why?" Is 1 < 2\n\ncall <name Ann >\n')
    assert list(read_sentences(path, "en")) == [
        ["dr", "lee", "paid", "two", "point", "five", "percent"],
        ["why"],
        ["is", "one", "two"],
        ["call", SemanticTag("open", "name"), "ann", CLOSE],
    ]


def test_korean_sentences_are_dropped_one_by_one_and_counted(write, caplog):
    path = write("ko.txt", "정말 좋다. 이건 ㅋㅋ 웃기다. 이건 good 영화\n")
    with caplog.at_level(logging.INFO, "entendre"):
        assert list(read_sentences(path, "ko")) == [["정말", "좋다"]]
    assert "lone jamo 1, Latin word 1" in caplog.text


def test_the_source_that_resembles_the_transcripts_weighs_more(write):
    transcripts = [["play", f"song{letter}"] for letter in "abcdefghijklmnopqrst"]
    near = write("near.txt", "".join(f"Play {song}.\n" for _, song in transcripts) + "Play jazz.\n")
    far = write("far.txt", "Stocks fell.\n" * 20)
    model = model_from_sources(transcripts, [near, far], "en", 2)
    unigram = dict(zip(model.vocabulary, model.unigram_log_probs, strict=True))
    assert unigram["jazz"] > unigram["stocks"] > -20
    assert model_from_sources(transcripts, [near, far], "en", 2, vocabulary_size=1).vocabulary[3:] == ["play"]


def test_held_out_transcripts_go_back_into_the_model(write):
    transcripts = [[letter] for letter in "abcdefghijkl"]
    assert set("abcdefghijkl") < set(model_from_sources(transcripts, [write("a.txt", "z")], "en", 2).vocabulary)


def test_a_file_with_no_usable_words_is_named(write):
    with pytest.raises(InputError, match=r"latin\.txt: has no words"):
        model_from_sources([], [write("latin.txt", "only English")], "ko", 3)


def test_train_takes_words_as_they_are_written(write):
    run(f"train {write('a.txt', '<s> Hello, <pers Ann > * 2 </s>')} --order 2 -o a.arpa")
    assert load_lm("a.arpa").vocabulary == ["<unk>", "<s>", "</s>", "Hello,", "<pers", "Ann", ">", "*", "2"]


def test_train_mix_and_measure(write):
    write("a.txt", "Lights on\nLights off\n")
    write("b.txt", "play jazz\nplay rock\n")
    write("dev.txt", "lights on\nlights on\nplay polka\n")
    run("train a.txt -o a.arpa.gz")
    run("train b.txt -o b --order 2 --cutoff 1")
    printed = run("mix a.arpa.gz b --dev dev.txt --lower-case --vocabulary-size 4 -o mixed").split()
    assert float(printed[0]) > float(printed[2])
    assert set(load_lm("mixed").vocabulary[3:]) == {"lights", "on", "off", "play"}
    assert json.loads(run("perplexity mixed dev.txt --json"))["oov_rate"] == pytest.approx(1 / 6)


def test_the_fast_tokeniser_agrees_with_the_plain_one():
    rng = random.Random(0)
    pieces = ["a", "b", "é", "가", " ", " ", "\t", "\xa0", " <s> ", " </s> ", " <unk> "]
    lines = ["".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(9000)]
    fast, plain = tokenise(lines), EncodedCorpus.of(map(split_words, lines))
    assert fast.vocabulary == plain.vocabulary
    assert fast.nodes.tolist() == plain.nodes.tolist()
