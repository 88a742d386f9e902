"""Numbers read out in Sino-Korean or native words, as the counter after them asks."""

import re

from entendre.text.korean.morphemes import PARTICLES

_DIGITS = "영일이삼사오육칠팔구"
_PLACES = ("", "십", "백", "천")
_MYRIADS = ("", "만", "억", "조", "경")
_NATIVE_ONES = ("", "한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉")
_NATIVE_TENS = ("", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔")
_IRREGULAR = {(1, "번째"): "첫", (6, "월"): "유", (10, "월"): "시"}
_NATIVE_COUNTERS = (
    "번째|시간|가지|사람|마리|군데|켤레|그루|송이|그릇|바퀴|차례|자루|[개명살시번달배권잔병장벌채척곳곡칸통편]"
)
_MEASURES = {
    "%": "퍼센트",
    "℃": "도",
    "°": "도",
    "km": "킬로미터",
    "cm": "센티미터",
    "mm": "밀리미터",
    "kg": "킬로그램",
    "mg": "밀리그램",
    "ml": "밀리리터",
    "m": "미터",
    "g": "그램",
}

# A counter ends its word or is followed by a particle: the 개 of 개월 (months) and the 달 of 달러 are not counters.
_COUNTER = re.compile(rf" ?(월|(?:{_NATIVE_COUNTERS})(?=\b|{PARTICLES}|반|간|경|당|들|짜리|정도|동안))")
_NUMBER = re.compile(
    r"(?P<code>\d+(?:·\d+)+|0\d+(?:-\d+)+)"
    r"|(?P<minus>(?<!\S)-)?(?P<whole>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(?P<fraction>\d+))?"
    rf"(?P<measure>(?:{'|'.join(_MEASURES)})(?![A-Za-z]))?"
)


def read_numbers(text: str, joiner: str = "") -> str:
    """Write numbers in Hangul: 3개 gives 세개 and 3개월 gives 삼개월. `joiner` follows each cardinal number."""
    return _NUMBER.sub(lambda match: _read_code(match["code"]) if match["code"] else _read(match) + joiner, text)


def _read_code(code: str) -> str:
    """A telephone number, or a date used as a name (6·25)."""
    return _one_by_one(code.replace("·", "").replace("-", " "), zero="공")


def _read(match: re.Match[str]) -> str:
    digits = match["whole"].replace(",", "")
    if len(digits) > len(_PLACES) * len(_MYRIADS) or (len(digits) > 2 and int(digits[0]) == 0):
        said = _one_by_one(digits, zero="공")
    elif match[0] == match["whole"]:
        said = _counted(int(digits), match)
    else:
        said = _sino_korean(int(digits))
    sign = "마이너스 " if match["minus"] else ""
    fraction = f"점{_one_by_one(match['fraction'], zero='영')}" if match["fraction"] else ""
    return sign + said + fraction + _MEASURES.get(match["measure"], "")


def _counted(number: int, match: re.Match[str]) -> str:
    found = _COUNTER.match(match.string, match.end())
    if found is None or match.string.endswith("제", 0, match.start()):  # 제 makes an ordinal, which is Sino-Korean
        return _sino_korean(number)
    if (number, found[1]) in _IRREGULAR:
        return _IRREGULAR[number, found[1]]
    largest_native = {"월": 0, "시": 12}.get(found[1], 99)
    if not 0 < number <= largest_native:
        return _sino_korean(number)
    return "스무" if number == 20 else _NATIVE_TENS[number // 10] + _NATIVE_ONES[number % 10]


def _sino_korean(number: int) -> str:
    said = ""
    for myriad in _MYRIADS:
        number, group = divmod(number, 10_000)
        if group:
            said = _below_a_myriad(group) + myriad + said
    return said[1:] if said.startswith("일만") else said or _DIGITS[0]


def _below_a_myriad(number: int) -> str:
    digits = zip(map(int, reversed(str(number))), _PLACES, strict=False)
    return "".join(
        reversed([("" if digit == 1 and place else _DIGITS[digit]) + place for digit, place in digits if digit])
    )


def _one_by_one(digits: str, zero: str) -> str:
    return re.sub(r"\d", lambda digit: _DIGITS[int(digit[0])], digits).replace(_DIGITS[0], zero)
