import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entendre.errors import InputError
from entendre.text.tags import (
    CLOSE,
    STAR,
    SemanticTag,
    Span,
    format_tagged,
    from_lm_word,
    parse_tagged,
    star_mode,
    to_lm_word,
    with_tags,
    words_and_spans,
)

seeded = settings(derandomize=True, deadline=None, database=None)
words = st.text("ab<>*\\é한", min_size=1, max_size=4)
names = st.sampled_from(["pers", "nombre-chambre", "loc.adm", "intent", "été", "coffee drink", "2nd"])
concepts = st.builds(
    lambda name, inside: [SemanticTag("open", name), *inside, CLOSE], names, st.lists(words, max_size=3)
)
sentences = st.lists(concepts | st.lists(words, max_size=3), max_size=5).map(
    lambda parts: [token for part in parts for token in part]
)


def test_the_papers_example():
    tokens = parse_tagged("le sculpteur <pers césar > est mort <time hier >")
    assert words_and_spans(tokens)[1] == [Span("pers", 2, 3), Span("time", 5, 6)]
    assert " ".join(map(to_lm_word, star_mode(tokens))) == "* <pers césar > * <time hier >"


def test_speechbrains_spelling_opens_a_concept_and_a_noise_mark_does_not():
    assert parse_tagged("<noise> <nombre> deux >") == ["<noise>", SemanticTag("open", "nombre"), "deux", CLOSE]


@pytest.mark.parametrize("text", ["<a x", "x >", "<a <b x > >"])
def test_unbalanced_tags_are_refused(text):
    with pytest.raises(InputError, match="unbalanced"):
        parse_tagged(text)


@seeded
@given(sentences)
def test_tokens_survive_every_spelling(tokens):
    assert parse_tagged(format_tagged(tokens)) == tokens
    assert with_tags(*words_and_spans(tokens)) == tokens
    assert [from_lm_word(to_lm_word(token)) for token in star_mode(tokens)] == star_mode(tokens)


@seeded
@given(sentences)
def test_star_mode_keeps_the_concepts_and_nothing_else(tokens):
    starred = star_mode(tokens)
    said, spans = words_and_spans(tokens)
    kept, kept_spans = words_and_spans(starred)
    assert kept == [word for span in spans for word in said[span.start : span.end]]
    assert [span.name for span in kept_spans] == [span.name for span in spans]
    assert (STAR in starred) == (len(kept) < len(said))
    assert star_mode(starred) == starred


@seeded
@given(st.text("a <>\\*", max_size=30))
def test_any_text_is_read_leniently_as_balanced_tags(text):
    kinds = [token.kind for token in parse_tagged(text, strict=False) if isinstance(token, SemanticTag)]
    assert kinds == ["open", "close"] * (len(kinds) // 2)
