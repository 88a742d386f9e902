import re
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from entendre.text.korean import clean, compose, half_syllables, phones, pronounce, read_numbers

SYLLABLES = st.characters(min_codepoint=ord("가"), max_codepoint=ord("힣"))


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("읽히다", "일키다"),
        ("흙탕물", "흑탕물"),
        ("닭하고", "다카고"),
        ("한국어", "한구거"),
        ("감사합니다", "감사함니다"),
        ("학교", "학꾜"),
        ("같이", "가치"),
        ("닫혀", "다처"),
        ("괜찮아요", "괜차나요"),
        ("독립", "동닙"),
        ("연락", "열락"),
        ("판단력", "판단녁"),
        ("읽고", "일꼬"),
        ("닭고기", "닥꼬기"),
        ("넘다", "넘따"),
        ("남자", "남자"),
        ("결정", "결쩡"),
        ("알다", "알다"),
        ("첫인상", "처딘상"),
        ("부산역", "부산녁"),
        ("촬영", "촤령"),
        ("먹을 수 있다", "머글 쑤 읻따"),
        ("너를 보고", "너를 보고"),
        ("16", "심뉵"),
        ("밥 먹어, OK? 밥. 먹어", "밤 머거, OK? 밥. 머거"),
        (unicodedata.normalize("NFD", "국민"), "궁민"),
    ],
)
def test_pronunciation(written, said):
    assert pronounce(written) == said


@settings(derandomize=True, max_examples=300)
@given(st.text(SYLLABLES | st.just(" "), max_size=12))
def test_any_hangul_is_said_syllable_for_syllable_with_the_seven_final_consonants(text):
    said = pronounce(text)
    assert re.sub("[가-힣]", "x", said) == re.sub("[가-힣]", "x", text)
    assert set(re.findall("[\u11a8-\u11c2]", unicodedata.normalize("NFD", said))) <= set("ᆨᆫᆮᆯᆷᆸᆼ")


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("210471", "이십일만사백칠십일"),
        ("10,000원", "만원"),
        ("100010000", "일억일만"),
        ("0", "영"),
        ("3개를", "세개를"),
        ("3 개", "세 개"),
        ("3개월", "삼개월"),
        ("5달러", "오달러"),
        ("20살", "스무살"),
        ("21명", "스물한명"),
        ("150명", "백오십명"),
        ("1번째", "첫번째"),
        ("제3장", "제삼장"),
        ("6월 10일 3시 5분", "유월 십일 세시 오분"),
        ("-2.05%", "마이너스 이점영오퍼센트"),
        ("12km", "십이킬로미터"),
        ("010-1204", "공일공 일이공사"),
    ],
)
def test_numbers(written, said):
    assert read_numbers(written) == said


def test_a_number_too_long_to_name_is_read_digit_by_digit():
    assert read_numbers("7" * 5000) == "칠" * 5000


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("재밌다 ㅋㅋ", "lone jamo"),
        ("\u1112\u119e\u11ab글", "obsolete jamo"),
        ("한\u1161글", "illegal sequence"),
        ("똠방각하", "syllable outside EUC-KR"),
        ("새 ｐｈｏｎｅ 샀다", "Latin word"),
        ("大韓 민국", "another script"),
        ("...", "no Hangul"),
    ],
)
def test_unusable_sentences_are_dropped_with_a_reason(line, reason):
    assert clean(line) == ("", reason)


def test_spaces_composition_and_numbers_are_mended():
    line = unicodedata.normalize("NFD", "사과\u3000２\u200b개를\u3164\xa0샀다.")
    assert clean(line) == ("사과 두 개를 샀다.", None)


@settings(derandomize=True)
@given(st.text(st.sampled_from("\u1100\u1112\u1161\u1175\u11a8\u11c2 "), max_size=12), st.text(SYLLABLES, max_size=5))
def test_jamo_always_compose_into_syllables(jamo, word):
    assert re.fullmatch("[가-힣 ]*", compose(jamo))
    assert compose(unicodedata.normalize("NFD", word)) == word


def test_the_papers_example_of_half_syllables():
    assert phones("좍") == ["C", "w", "a", "k"]
    assert half_syllables("좍") == ["Cw", "ak"]


def test_there_are_22_speech_phones():
    assert len({phone for code in range(ord("가"), ord("힣") + 1, 3) for phone in phones(chr(code))}) == 13 + 9


def g2p(text: bytes, *options: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([sys.executable, "-m", "entendre", "g2p", *options], input=text, capture_output=True)


def test_g2p_answers_line_for_line():
    assert g2p("국물\r\n\nabc\n같이".encode(), "--language", "ko").stdout.decode() == "궁물\n\nabc\n가치\n"


def test_g2p_exports_a_lexicon():
    done = g2p("국물, 국물 abc".encode(), "--language", "ko", "--lexicon", "phones")
    assert done.stdout.decode() == "국물\tk u N m u l\n"
    assert b"abc" in done.stderr


@pytest.mark.parametrize(("text", "language"), [("국물".encode("euc_kr"), "ko"), (b"", "fr")])
def test_g2p_refuses_in_one_line(text, language):
    done = g2p(text, "--language", language)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
