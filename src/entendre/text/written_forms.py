"""Verbalisation: the spoken readings of numerals, symbols, amounts, times, dates and telephone numbers."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cache, partial
from itertools import islice, product

from entendre.text.korean.numerals import read_numbers
from entendre.text.locale import base_language, get_locale
from entendre.text.numbers import (
    MAX_CARDINAL_DIGITS,
    digits_readings,
    get_minus_words,
    number_readings,
    read_digit_by_digit,
)

MINUS = "\u2212"
_MAX_READINGS = 32
# A dash is a sign only at the start of a numeral: not in "10-20", "B-12" or "5%-10%".
_SIGN = re.compile(r"(?<![^\s(\[{\"“«=:$€£¥₩₹])[-‐‑‒–﹣－](?=[$€£¥₩₹]?[.,]?\d)")
_THIN_SPACES = "\u00a0\u2009\u202f"
_TELEPHONE_NUMBER = (
    r"(?:\(\d{2,4}\) ?|\d{1,4}[-.]){2,5}\d{2,4}(?<=[-.\d]{8})|(?:\(\d{2,4}\) ?)\d{3,4}[- ]\d{4}|\d{3}-\d{4}"
    r"|\d{3} \d{3}[- ]\d{4}|\d{4} \d{4} \d{4}(?: \d{4})?"
)

_Reader = Callable[[re.Match[str]], Sequence[str]]


def normalise_signs(text: str) -> str:
    """Write every negative sign as `MINUS`."""
    return _SIGN.sub(MINUS, text)


class Verbaliser:
    """The written forms of one language. Where two start at the same character, the earlier rule applies."""

    def __init__(self, language: str) -> None:
        self._language, self._locale = language, get_locale(language)
        locale = self._locale
        self._grouped = _build_grouped_pattern(locale.group_separators or (",",), locale.decimal_separator)
        self._numeral = rf"{self._grouped}|\d{{1,{MAX_CARDINAL_DIGITS}}}(?:[.,]\d{{1,9}})?"
        rules: list[tuple[str, _Reader]] = [
            *self._build_date_rules(),
            *self._build_money_rules(),
            *((pattern, partial(self._rewrite, formats)) for pattern, formats in locale.rewrite_rules.items()),
        ]
        # Korean numerals depend on the counter that follows, so `read_numbers` reads the text between the rules.
        self._is_korean = base_language(language) == "ko"
        if not self._is_korean:
            rules += self._build_numeral_rules()
        self._rules = [(re.compile(pattern, re.IGNORECASE), reader) for pattern, reader in rules]
        alternatives = [re.sub(r"\(\?P<\w+>", "(?:", pattern) for pattern, _ in rules] or ["(?!)"]
        self._any_rule = re.compile("|".join(rf"((?:{pattern})(?!(?<=\d)\d))" for pattern in alternatives), re.I)
        self._piece = re.compile(rf"(?:{self._any_rule.pattern}|\S)+", re.IGNORECASE)

    def split(self, text: str) -> list[str]:
        return [match[0] for match in self._piece.finditer(text)]

    def verbalise(self, text: str) -> list[str]:
        """The readings of lower-case `text`, the most usual first. Punctuation that is not read stays in them."""
        text = normalise_signs(text)
        choices: list[Sequence[str]] = []
        offset = 0
        for match in self._any_rule.finditer(text):
            pattern, reader = self._rules[(match.lastindex or 1) - 1]
            choices += [[self._read_plain_text(text[offset : match.start()])]]
            choices += [reader(pattern.match(text, match.start()) or match)]
            offset = match.end()
        choices.append([self._read_plain_text(text[offset:])])
        return [" ".join(parts) for parts in islice(product(*choices), _MAX_READINGS)]

    def parse_numeral(self, text: str) -> Decimal | None:
        """The value of `text` if it is one numeral, with an optional sign, in the language's conventions."""
        signed = re.fullmatch(rf"([+{MINUS}]?)({self._numeral})", normalise_signs(text))
        if signed is None:
            return None
        sign, numeral = signed.groups()
        if re.fullmatch(self._grouped, numeral):
            numeral = re.sub(rf"[^\d{self._locale.decimal_separator}]", "", numeral)
        return Decimal(sign.replace(MINUS, "-") + numeral.replace(",", "."))

    def _read_plain_text(self, text: str) -> str:
        if self._is_korean:
            return read_numbers(text.replace(MINUS, f" {get_minus_words(self._language)[0]} "))
        return text

    def _build_numeral_rules(self) -> list[tuple[str, _Reader]]:
        locale, language = self._locale, self._language
        dot_readings = ["", "dot"] if base_language(language) == "en" else [""]
        return [
            (rf"(?:{self._grouped})(?![-.]\d)", self._read_numeral),
            (_TELEPHONE_NUMBER, self._read_telephone_number),
            (rf"(?P<digits>\d{{1,9}})(?P<suffix>{_join_literals(locale.ordinal_suffixes)})\b", self._read_ordinal),
            (rf"{self._grouped}|\d{{1,{MAX_CARDINAL_DIGITS}}}[.,]\d{{1,9}}(?!\d)", self._read_numeral),
            (rf"(?<![^\s({MINUS}])[.,]\d{{1,9}}(?!\d)", self._read_bare_decimals),
            (r"\d+", lambda match: digits_readings(match[0], language)),
            (MINUS, lambda _: get_minus_words(language)),
            (r"(?<=[^\W\d]{2})\.(?=[^\W\d]{2})", lambda _: dot_readings),
            (_join_literals(locale.symbols), lambda match: [locale.symbols[match[0]]]),
            *(
                (_join_literals(currency.symbols), partial(_get_constant, [currency.units[1]]))
                for currency in locale.currencies.values()
            ),
        ]

    def _read_numeral(self, match: re.Match[str]) -> list[str]:
        number = self.parse_numeral(match[0]) or Decimal(0)
        readings = number_readings(number, self._language)
        if "." not in str(number):
            return [*readings, *digits_readings(str(number), self._language)]
        if base_language(self._language) == "en" and match[0].endswith(".0"):
            return [*readings, *(f"{whole} point oh" for whole in readings)]
        return readings

    def _read_bare_decimals(self, match: re.Match[str]) -> list[str]:
        readings = number_readings(Decimal(f"0.{match[0][1:]}"), self._language)
        zero = number_readings(0, self._language)[0]
        return [*readings, *filter(None, (reading.removeprefix(zero) for reading in readings))]

    def _read_ordinal(self, match: re.Match[str]) -> list[str]:
        readings = number_readings(int(match["digits"]), self._language, ordinal=True)
        suffix = match["suffix"].lstrip(".").translate(str.maketrans("ºª", "oa"))
        return sorted(readings, key=lambda reading: not reading.endswith(suffix))  # the suffix shows the inflection

    def _read_telephone_number(self, match: re.Match[str]) -> list[str]:
        groups = re.findall(r"\d+", match[0])
        by_digit = read_digit_by_digit("".join(groups), self._language)
        by_group = self.verbalise("/".join(groups))
        return by_group + by_digit if max(map(len, groups)) <= 2 else by_digit + by_group

    def _build_money_rules(self) -> list[tuple[str, _Reader]]:
        locale = self._locale
        amount = rf"(?P<amount>{self._numeral})(?![.,]?\d)(?P<scale> (?:{_join_literals(locale.scale_words)})\b)?"
        rules: list[tuple[str, _Reader]] = []
        for code, currency in locale.currencies.items():
            symbol = rf"(?:{_join_literals(currency.symbols)}|(?<![^\W\d]){code}(?![^\W\d]))"
            reader = partial(self._read_money, code)
            rules += [(rf"{symbol}\s?(?P<sign>[-–{MINUS}]?){amount}", reader), (rf"{amount}\s?{symbol}(?!\d)", reader)]
        return rules

    def _read_money(self, code: str, match: re.Match[str]) -> list[str]:
        currency, amount = self._locale.currencies[code], self.parse_numeral(match["amount"]) or Decimal(0)
        units, subunits = divmod(amount * 100, 100)
        unit = currency.units[units != 1 or bool(match["scale"])]
        if match["scale"] or subunits % 1 or (subunits and not currency.subunits):
            texts = [f"{match['amount']}{match['scale'] or ''} {currency.units[1]}"]
        elif not subunits:
            texts = [f"{self._format_grouped(int(units))} {unit}"]
        else:
            subunit = currency.subunits[subunits != 1]
            fields = {"units": self._format_grouped(int(units)), "unit": unit, "subunits": int(subunits)}
            texts = [text.format(**fields, subunit=subunit) for text in self._locale.money_readings]
            if not units:  # "twenty cents" alone means the local currency
                is_local = code == next(iter(self._locale.currencies))
                texts.insert(0 if is_local else 1, f"{int(subunits)} {subunit}")
        sign = MINUS if match.groupdict().get("sign") else ""
        return self._verbalise_all(sign + text for text in texts)

    def _format_grouped(self, number: int) -> str:
        """An amount is a cardinal, never a code or a year."""
        return f"{number:,}".replace(",", self._locale.group_separators[0])

    def _build_date_rules(self) -> list[tuple[str, _Reader]]:
        fields = {"d": r"(?P<day>[0-3]?\d)", "m": r"(?P<month>0?[1-9]|1[0-2])", "y": r"(?P<year>[12]\d{3})"}
        orders = ("ymd", self._locale.date_order) if self._locale.date_readings else ()
        reader = partial(self._rewrite, self._locale.date_readings)
        return [("[-/.]".join(fields[key] for key in order) + r"(?![-/.]?\d)", reader) for order in orders]

    def _rewrite(self, formats: Sequence[str], match: re.Match[str]) -> list[str]:
        fields = {name: str(int(text)) if text.isdecimal() else text for name, text in match.groupdict().items()}
        if "month" in fields and self._locale.month_names:
            fields["month_name"] = self._locale.month_names[int(fields["month"]) - 1]
        return self._verbalise_all(text.format(**fields) for text in formats)

    def _verbalise_all(self, texts: Iterable[str]) -> list[str]:
        return [reading for text in texts for reading in self.verbalise(text)]


@cache
def get_verbaliser(language: str) -> Verbaliser:
    return Verbaliser(language)


def _build_grouped_pattern(separators: Sequence[str], decimal_separator: str) -> str:
    """A numeral with digit grouping, and optional decimals."""
    groups = [rf"(?:{re.escape(separator)}\d{{3}}){{1,3}}" for separator in separators if separator != " "]
    if " " in separators:
        # Unless the space is the usual separator, "5 100" is two numbers; "5 000" can only be one.
        groups.append(r"(?: \d{3}){1,3}" if separators[0] == " " else r"(?=(?: \d{3}){0,2} 0\d\d)(?: \d{3}){1,3}")
    groups.append(rf"(?:[{_THIN_SPACES}]\d{{3}}){{1,3}}")
    return rf"[1-9]\d{{0,2}}(?:{'|'.join(groups)})(?:{re.escape(decimal_separator)}\d{{1,9}})?(?!\d)"


def _join_literals(literals: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(literals, key=len, reverse=True))) or "(?!)"


def _get_constant(readings: list[str], _: re.Match[str]) -> list[str]:
    return readings
