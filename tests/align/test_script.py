import pytest

from entendre.align import read_script
from entendre.errors import InputError


def sentences(tmp_path, name, content, encoding="utf-8"):
    (tmp_path / name).write_bytes(content.encode(encoding))
    marked = " ".join(word.text + "|" * word.ends_sentence for word in read_script(tmp_path / name))
    return [sentence.strip() for sentence in marked.split("|")[:-1]]


def test_plain_text_ends_sentences_at_stops_and_line_ends(tmp_path):
    text = "Dr. Lee came. “Why?” No stop\n雨だ。帰ろう。"
    assert sentences(tmp_path, "a.txt", text) == ["Dr. Lee came.", "“Why?”", "No stop", "雨だ。", "帰ろう。"]


def test_digit_groups_are_one_word_in_a_language_that_separates_them_with_spaces(tmp_path):
    (tmp_path / "a.txt").write_text("Il reste 10 000 places à 15 h", encoding="utf-8")
    words = [word.text for word in read_script(tmp_path / "a.txt", language="fr")]
    assert words == ["Il", "reste", "10 000", "places", "à", "15", "h"]


def test_a_page_gives_only_what_a_reader_sees(tmp_path):
    page = "<title>Menu</title><script>let a = '<p>no</p>'</script><p>Fish &amp; <b>ch</b>ips<p>Two<br>Three"
    assert sentences(tmp_path, "a.html", page) == ["Fish & chips", "Two", "Three"]


def test_a_page_is_read_in_the_encoding_that_it_declares(tmp_path):
    assert sentences(tmp_path, "a.htm", '<meta charset="EUC-KR"><p>오늘의 뉴스', "euc_kr") == ["오늘의 뉴스"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.srt",
            "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}<i>Good</i>\r\nmorning\r\n\r\n2\r\n0:3 --> 0:4\r\n12\r\n",
        ),
        ("a.vtt", "WEBVTT\n\nNOTE skip\n\n00:01.000 --> 00:02.000 line:0\n<v Ann>Good morning\n\n0:3 --> 0:4\n12\n"),
    ],
)
def test_subtitles_lose_their_numbers_times_and_markup(tmp_path, name, content):
    assert sentences(tmp_path, name, content) == ["Good morning", "12"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.txt", " ... \n", "no words"), ("a.html", "<p>é", "utf-8"), ("a.html", "<meta charset=rot13>a", "rot13")],
)
def test_unusable_text_is_refused_by_name(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        sentences(tmp_path, name, content, "latin-1")
