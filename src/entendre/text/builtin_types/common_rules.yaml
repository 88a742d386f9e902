# Rules that every language shares. type_rules.py describes the notation, and evaluators.py the fields.
type_rules:
  number: ["[{minus:sign}|{plus:sign}] <unsigned_number>"]
  unsigned_number: ["<numeral>", "{long_numeral:whole}"]
  numeral: ["{0..999999999999:whole} [{decimals:fraction}]"]
  plain_number: ["[{minus:sign}] {0..999999999999:whole} [{decimals:fraction}]"]
  cardinal_ten: ["({20..20:whole}|{30..30:whole}|{40..40:whole}|{50..50:whole})",
    "({60..60:whole}|{70..70:whole}|{80..80:whole}|{90..90:whole})"]
  short_numeral: ["{1..999:whole} [{decimals:fraction}]"]
  ordinal: ["{1..999999th:whole}"]
# How a readable transcript writes what a template matches; formatting.py has the format specifiers.
transcript_formats:
  "{digit_sequence:digits}": "{digits:code}"
  "{numeral:number} {percent:sign}": "{number:numeral}{sign}"
  "{10..999999999999:number}": "{number:numeral}"
  "{0..999999999999:number} {decimals:fraction}": "{number:numeral}{fraction:decimals}"
