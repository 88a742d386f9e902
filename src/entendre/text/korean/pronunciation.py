"""The Standard Pronunciation (표준 발음법). Numbers in comments are its articles."""

import re
import unicodedata
from dataclasses import dataclass

from entendre.text.korean import morphemes
from entendre.text.korean.hangul import Syllable
from entendre.text.korean.morphemes import SINO_KOREAN
from entendre.text.korean.numerals import read_numbers

_SEAM = "\u2060"  # stands between a number that was read out and the noun written against it
_PHRASE = re.compile(rf"[가-힣](?:[ {_SEAM}]*[가-힣])*")
_CONTEXT = 8  # syllables; no rule looks further

# 9 to 11: the seven consonants that can end a syllable.
_UNRELEASED = {
    coda: sound
    for sound, codas in {
        "ㄱ": "ㄲ ㅋ ㄱㅅ ㄹㄱ",
        "ㄴ": "ㄴㅈ ㄴㅎ",
        "ㄷ": "ㅅ ㅆ ㅈ ㅊ ㅌ ㅎ",
        "ㄹ": "ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅎ",
        "ㅁ": "ㄹㅁ",
        "ㅂ": "ㅍ ㅂㅅ ㄹㅍ",
    }.items()
    for coda in codas.split()
}
_TENSE = dict(zip("ㄱㄷㅂㅅㅈ", "ㄲㄸㅃㅆㅉ", strict=True))
_ASPIRATED = dict(zip("ㄱㄷㅂㅈ", "ㅋㅌㅍㅊ", strict=True))
_NASAL = dict(zip("ㄱㄷㅂ", "ㅇㄴㅁ", strict=True))
_PALATAL = {"ㄷ": "ㅈ", "ㅌ": "ㅊ"}


@dataclass(frozen=True)
class _Junction:
    """Where two syllables meet. The rules change `left.coda` and `right.onset`, and consult the spelling."""

    left: Syllable
    right: Syllable
    before: str  # the word as it is written, up to and with `left`
    after: str  # the word as it is written, from `right` on
    between_words: bool


def pronounce(text: str) -> str:
    """Respell Hangul as it is said. Rules apply across spaces; punctuation and other scripts stay, and stop them."""
    text = read_numbers(unicodedata.normalize("NFC", text), joiner=_SEAM)
    return _PHRASE.sub(lambda phrase: _pronounce_phrase(phrase[0]), text).replace(_SEAM, "")


def _pronounce_phrase(phrase: str) -> str:
    words = phrase.replace(_SEAM, " ").split()
    places = [(word, index) for word in words for index in range(len(word))]
    syllables = [Syllable.of(word[index]) for word, index in places]
    for syllable in syllables:
        if syllable.vowel == "ㅢ" and syllable.onset != "ㅇ":  # 5
            syllable.vowel = "ㅣ"
    for number in range(1, len(places)):
        (left_word, left), (right_word, right) = places[number - 1 : number + 1]
        before, after = left_word[max(left - _CONTEXT, 0) : left + 1], right_word[right : right + _CONTEXT]
        if syllables[number - 1].coda:
            _join(_Junction(syllables[number - 1], syllables[number], before, after, between_words=right == 0))
    _unrelease(syllables[-1])
    for syllable in syllables:
        if syllable.vowel == "ㅕ" and syllable.onset in "ㅈㅉㅊ":  # 5
            syllable.vowel = "ㅓ"
    said = map(str, syllables)
    return re.sub("[가-힣]", lambda _: next(said), phrase)


def _unrelease(syllable: Syllable) -> None:
    syllable.coda = _UNRELEASED.get(syllable.coda, syllable.coda)


def _join(at: _Junction) -> None:
    if at.before.endswith(morphemes.LETTER_NAMES):  # 16
        at.left.coda = {"ㅋ": "ㄱ", "ㅍ": "ㅂ"}.get(at.left.coda, "ㅅ")
    if at.right.onset == "ㅇ" and _inserts_n(at):
        at.right.onset = "ㄴ"
    if at.right.onset == "ㅇ":
        _link(at)
    elif at.right.onset == "ㅎ":
        _aspirate(at)
    elif at.left.coda.endswith("ㅎ") and at.right.onset in "ㄱㄷㅈㅅ":  # 12
        at.left.coda, at.right.onset = at.left.coda[:-1], _ASPIRATED.get(at.right.onset, "ㅆ")
    else:
        tensed = at.right.onset in _TENSE and _is_tensed_by_morphology(at)
        _simplify_coda(at)
        if tensed or at.left.coda in _NASAL:  # 23
            at.right.onset = _TENSE.get(at.right.onset, at.right.onset)
        _assimilate(at)


def _link(at: _Junction) -> None:
    """13 to 15: a final consonant moves to the vowel that follows."""
    left = at.left
    if left.coda.endswith("ㅎ"):  # 12
        left.coda = left.coda[:-1]
    grammatical = not at.between_words and morphemes.GRAMMATICAL.match(at.after)
    if not grammatical:
        _unrelease(left)
    if left.coda in ("", "ㅇ"):
        return
    left.coda, moved = left.coda[:-1], left.coda[-1]
    if grammatical and at.right.vowel in "ㅣㅕ":  # 17
        moved = _PALATAL.get(moved, moved)
    at.right.onset = "ㅆ" if left.coda and moved == "ㅅ" else moved


def _aspirate(at: _Junction) -> None:
    """12: a stop and ㅎ make one aspirate. Only the suffix 히 keeps both of two final consonants."""
    passive = not at.between_words and at.after[0] in morphemes.PASSIVE_SYLLABLES
    if not (passive and at.left.coda[-1] in _ASPIRATED):
        _unrelease(at.left)
    if aspirate := _ASPIRATED.get(at.left.coda[-1]):
        at.left.coda = at.left.coda[:-1]
        at.right.onset = _PALATAL.get(aspirate, aspirate) if passive else aspirate


def _simplify_coda(at: _Junction) -> None:
    if at.before[-1] == "밟" or (at.before[-1] == "넓" and at.after[0] in "죽적둥"):  # 10
        at.left.coda = "ㅂ"
    elif at.left.coda == "ㄹㄱ" and at.right.onset == "ㄱ" and _is_verb_with_two_codas(at):  # 11
        at.left.coda = "ㄹ"
    _unrelease(at.left)


def _assimilate(at: _Junction) -> None:
    left, right = at.left, at.right
    if (left.coda, right.onset) == ("ㄴ", "ㄹ"):  # 20
        suffix = len(at.before) > 1 and at.after[0] in morphemes.SINO_KOREAN_SUFFIXES_IN_L
        left.coda = right.onset = "ㄴ" if suffix or at.between_words else "ㄹ"
    elif (left.coda, right.onset) == ("ㄹ", "ㄴ"):
        right.onset = "ㄹ"
    elif right.onset == "ㄹ" and left.coda != "ㄹ":  # 19
        right.onset = "ㄴ"
    if right.onset in "ㄴㅁ":  # 18
        left.coda = _NASAL.get(left.coda, left.coda)


def _is_verb_with_two_codas(at: _Junction) -> bool:
    return len(at.left.coda) == 2 and not at.between_words and at.before[-1] not in morphemes.NOUNS_WITH_TWO_CODAS


def _is_tensed_by_morphology(at: _Junction) -> bool:
    if at.between_words:  # 27
        future = morphemes.BOUND_NOUN.match(at.after) or morphemes.COMMON_FUTURE_FORM.search(at.before)
        return at.left.coda == "ㄹ" and at.before[-1] != "를" and bool(future)
    if _is_verb_with_two_codas(at):  # 24 and 25, but not before the causative 기
        return not (at.left.coda == "ㄹㅁ" and at.after[0] in "기긴길김깁겨겼")
    if morphemes.TENSED_NOUN.match(at.after) or at.after[0] == "권":  # 28
        return True
    ending = morphemes.VERB_ENDING.match(at.after)
    if morphemes.NASAL_VERB_STEM.search(at.before):  # 24
        return bool(ending) or (at.after == "기" and at.before[-1] not in SINO_KOREAN)
    if at.left.coda != "ㄹ":
        return False
    future_verb = morphemes.COMMON_FUTURE_FORM.search(at.before) and at.after[0] in "게지"
    if future_verb or morphemes.FUTURE_ENDING.match(at.after):  # 27
        return True
    first, second = at.before[-1], at.after[0]
    verb = at.after == "다" or (ending and first in morphemes.LIQUID_VERB_STEMS)
    return at.right.onset in "ㄷㅅㅈ" and first != second and {first, second} <= SINO_KOREAN and not verb  # 26


def _inserts_n(at: _Junction) -> bool:
    """29 and 30: ㄴ comes before a stem that starts with i or y. The work is in telling a stem from an ending."""
    first, second = at.before[-1], at.after[0]
    if at.right.vowel not in "ㅣㅑㅕㅛㅠ" or (at.left.coda.endswith("ㅎ") and not at.between_words):
        return False
    if morphemes.NATIVE_STEM_IN_I_OR_Y.match(at.after) or (second == "육" and first in "십백천만"):
        return True
    if at.right.vowel == "ㅣ":
        # 일 (work) and 입 (mouth) are spelt like forms of the copula, and like Sino-Korean syllables.
        noun = re.fullmatch("[일입][이은을도만에과]?", at.after)
        if at.between_words:
            return bool(noun) and at.before[-1] not in "일삼육칠팔십백"  # 일 is a day after a number
        return bool(noun) and len(at.before) == 1 and first not in SINO_KOREAN and first not in "것뿐"
    if at.between_words:
        return True
    if second in "여였" or at.after in ("요", "야"):
        return False
    # A Sino-Korean word has two syllables with no seam between them; a third syllable is a new morpheme.
    return len(at.before) > 1 or not {first, second} <= SINO_KOREAN
