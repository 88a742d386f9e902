"""Estimation, pruning and mixing, against hand calculation, a plain implementation and KenLM."""

import math
import random
from collections import Counter, defaultdict

import kenlm
import numpy as np
import pytest

from entendre.errors import InputError
from entendre.lm import estimate, fit_weights, likeliest_words, load_lm, mix
from entendre.lm.query import NO_TABLES, advance
from entendre.lm.weights import pruning_costs
from entendre.text.tags import CLOSE, STAR, SemanticTag

FOUR_SENTENCES = [line.split() for line in ("turn it on", "turn it off", "stop", "turn off")]


def babble(seed, sentences=300, words=40, prefix="w"):
    """Text with Zipf's frequencies, in which each word depends on the one before."""
    rng = random.Random(seed)
    ranks = [1 / rank**1.5 for rank in range(1, words + 1)]
    steps = (np.cumsum(rng.choices(range(words), ranks, k=rng.randint(1, 8))) for _ in range(sentences))
    return [[f"{prefix}{step % words}" for step in sentence] for sentence in steps]


def distribution(model, history):
    """The exact probability of each word after a history that starts a sentence."""
    tables = model.tables._replace(log_probs=model.weights.log_probs, backoffs=model.weights.backoffs, step=1.0)
    state = model.start_state
    for word in history:
        state = advance(tables, state, model.vocabulary.index(word) if word in model.vocabulary else 0)[1]
    return {word: math.exp(advance(tables, state, index)[0]) for index, word in enumerate(model.vocabulary)}


def assert_normalised(model, sentences):
    for sentence in sentences[:8]:
        for length in range(len(sentence) + 1):
            assert sum(distribution(model, sentence[:length]).values()) == pytest.approx(1, abs=1e-4)


def plain_kneser_ney(sentences, order):
    """Chen and Goodman's formulas, written with dictionaries."""
    padded = [("<s>", *sentence, "</s>") for sentence in sentences]
    raw = Counter(s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))
    contexts = Counter(ngram[1:] for ngram in raw)
    counts = {ngram: contexts[ngram] or count for ngram, count in raw.items() if ngram != ("<s>",)}
    seen, after = Counter((len(ngram), count) for ngram, count in counts.items()), defaultdict(list)
    for ngram, count in counts.items():
        after[ngram[:-1]].append(count)

    def discount(n, count):
        k, y = min(count, 3), seen[n, 1] / (seen[n, 1] + 2 * seen[n, 2])
        return k and k - (k + 1) * y * seen[n, k + 1] / seen[n, k]

    def prob(ngram):
        if not ngram:
            return 1 / (len(after[()]) + 1)
        count, siblings = counts.get(ngram, 0), after[ngram[:-1]]
        if not siblings:
            return prob(ngram[1:])
        spare = sum(discount(len(ngram), sibling) for sibling in siblings)
        return (count - discount(len(ngram), count) + spare * prob(ngram[1:])) / sum(siblings)

    return prob


def test_a_bigram_worked_by_hand():
    # Discounts fall back to 0.5, 1 and 1.5. Continuation counts are a: 1, b: 1, </s>: 2, over four possible words.
    model = estimate([["a", "b"], ["a"]], 2)
    unigram_b = (1 - 0.5) / 4 + (2 / 4) / 4
    assert distribution(model, ["a"])["b"] == pytest.approx((1 - 0.5) / 2 + (1 / 2) * unigram_b)
    assert distribution(model, [])["b"] == pytest.approx((1 / 2) * unigram_b)


@pytest.mark.parametrize("order", [1, 2, 4])
def test_probabilities_follow_the_published_formulas(order):
    sentences = babble(0, 400, 600)
    model, expected = estimate(sentences, order), plain_kneser_ney(sentences, order)
    for sentence in sentences[:20] + babble(1, 20, 600):
        padded = ("<s>", *sentence, "</s>")
        by_formula = sum(math.log(expected(padded[max(0, end - order) : end])) for end in range(2, len(padded) + 1))
        assert model.log_prob(sentence) == pytest.approx(by_formula, abs=1e-4)


@pytest.mark.parametrize("order", range(1, 7))
@pytest.mark.parametrize("sentences", [FOUR_SENTENCES, FOUR_SENTENCES * 5, [["yes"]], babble(0)])
def test_tiny_text_and_text_with_no_singletons_give_normalised_models(sentences, order):
    assert_normalised(estimate(sentences, order), [*sentences, ["never", "seen"]])


@pytest.mark.parametrize(
    "make",
    [
        lambda: estimate(babble(0), 2),
        lambda: estimate(babble(0), 6),
        lambda: estimate([["w1"]], 5),
        lambda: estimate(babble(0), 5, cutoffs=[0, 1]),
        lambda: estimate(babble(0), 4).pruned(3e-4),
        lambda: estimate(babble(0), 3, vocabulary={"w0", "w1", "w2"}),
        lambda: estimate(babble(0), 3).within({"w0", "w1", "w2"}),
        lambda: mix([estimate(babble(0), 4), estimate(babble(2, words=60), 2), estimate(babble(3), 1)]),
    ],
)
def test_kenlm_loads_the_arpa_file_and_agrees_with_every_form(make, tmp_path):
    model = make()
    assert_normalised(model, babble(0))
    model.write_arpa(tmp_path / "lm.arpa")
    model.save(tmp_path / "compact")
    theirs, read, mapped = (
        kenlm.Model(str(tmp_path / "lm.arpa")),
        load_lm(tmp_path / "lm.arpa"),
        load_lm(tmp_path / "compact"),
    )
    for sentence in babble(0, 20) + babble(1, 20, 70):
        expected = theirs.score(" ".join(sentence)) * math.log(10)
        assert model.log_prob(sentence) == pytest.approx(expected, abs=1e-4)
        assert read.log_prob(sentence) == pytest.approx(expected, abs=1e-4)
        assert mapped.log_prob(sentence) == pytest.approx(expected, abs=1e-2)


def test_cutoffs_drop_exactly_the_rare_ngrams():
    padded = [("<s>", *sentence, "</s>") for sentence in babble(0)]
    counts = {n: Counter(s[i : i + n] for s in padded for i in range(len(s) - n + 1)) for n in (2, 3, 4)}
    expected = [sum(count > cutoff for count in counts[n].values()) for n, cutoff in ((2, 1), (3, 2), (4, 2))]
    assert estimate(babble(0), 4, cutoffs=[1, 2]).ngram_counts[1:] == expected


def test_the_cost_of_pruning_is_the_relative_entropy():
    model = estimate(babble(0), 2)
    node = int(model.trie.children[model.vocabulary.index("w0") + 1])
    before, after = (distribution(m, ["w0"]) for m in (model, model.keeping(np.arange(len(model.trie)) != node)))
    divergence = sum(before[word] * math.log(before[word] / after[word]) for word in before if word != "<s>")
    history = math.exp(model.unigram_log_probs[model.vocabulary.index("w0")])
    assert pruning_costs(model.trie, model.weights)[node] == pytest.approx(math.expm1(history * divergence), rel=1e-2)


def test_harder_pruning_gives_smaller_models():
    sizes = [len(estimate(babble(0), 3).pruned(threshold).trie) for threshold in (0, 1e-4, 1e-3)]
    assert sizes[0] > sizes[1] > sizes[2]


def test_em_recovers_the_proportions_of_the_dev_text():
    models = [estimate(babble(0, prefix=prefix), 2) for prefix in "ab"]
    dev = babble(1, 300, prefix="a") + babble(2, 100, prefix="b") + [["unheard"]]
    assert fit_weights(models, dev) == pytest.approx([0.75, 0.25], abs=0.03)


def test_a_mixture_gives_listed_ngrams_their_weighted_probability():
    first, second = babble(0), babble(1, words=25)
    models = [estimate(first, 3), estimate(second, 2)]
    mixture = mix(models, weights=[3, 1])
    for *history, word in first[:10]:
        parts = [distribution(model, history).get(word, 0) for model in models]
        assert distribution(mixture, history)[word] == pytest.approx(0.75 * parts[0] + 0.25 * parts[1], rel=1e-4)


def test_the_vocabulary_follows_the_weights_and_keeps_marks():
    models = [estimate([[*"aaaab", STAR]], 1), estimate([list("ccccd")], 1)]
    assert likeliest_words(models, [0.9, 0.1], 2) == {"a", "b", "*"}
    assert likeliest_words(models, [0.5, 0.5], 2) == {"a", "c", "*"}


def test_perplexity_leaves_out_unknown_words_and_counts_them():
    model = estimate(FOUR_SENTENCES, 1)
    probs, measured = distribution(model, []), model.perplexity([["stop", "zorblatt"], []])
    assert (measured.oov_rate, measured.tokens, measured.sentences) == (0.5, 2, 1)
    assert measured.perplexity == pytest.approx((probs["stop"] * probs["</s>"]) ** (-1 / 2))
    assert measured.perplexity_with_oov == pytest.approx((probs["stop"] * probs["<unk>"] * probs["</s>"]) ** (-1 / 3))


def test_character_models_keep_marks_whole_and_survive_arpa(tmp_path):
    estimate([["to", "a", SemanticTag("open", "city"), "\\*", CLOSE, STAR]], 3, characters=True).write_arpa(
        tmp_path / "c.lm"
    )
    model = load_lm(tmp_path / "c.lm")
    assert set(model.vocabulary[3:]) == {"t", "o", "a", "▁", "<city", "\\*", ">", "*"}
    assert model.characters
    assert not estimate([list("abc")], 2).characters


def test_histories_that_predict_alike_share_a_state():
    model = estimate([["a", "c", "d"], ["b", "c", "d"]], 2)
    a, b, c = (model.vocabulary.index(word) for word in "abc")
    after_c = {advance(model.tables, advance(model.tables, model.start_state, word)[1], c)[1] for word in (a, b)}
    assert len(after_c) == 1
    assert advance(model.tables, model.start_state, model.vocabulary.index("<unk>"))[1] == 0
    assert advance(NO_TABLES, 0, 5) == (0.0, 0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: estimate([[], []], 3), "no words"),
        (lambda: estimate(FOUR_SENTENCES, 7), "from 1 to 6"),
        (lambda: mix([estimate(FOUR_SENTENCES, 2)] * 2, weights=[1]), "2 weights"),
        (lambda: mix([estimate(FOUR_SENTENCES, 2, characters=flag) for flag in (True, False)]), "all of words"),
    ],
)
def test_bad_arguments_are_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()
