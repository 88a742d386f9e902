# German
half_readings: ["{}einhalb", "{}undeinhalb"]
fillers: [äh, ähm, hm, also]
politeness_phrases: [hallo, bitte, danke]
negations: [nein, nicht, kein, keine, ohne, keinen, keinem, keiner, keines, nie, niemals, nichts]
correction_markers: [nein, entschuldigung, sorry, ich meine, ich meinte, oder besser, oder lieber, moment, warte,
  quatsch]
retractions: [vergiss es, vergiss das, vergessen sie es, vergessen sie das, doch nicht, lass es, schon gut]
conjunctions: [und, und dann, dann, danach, und danach, und auch, außerdem]
minus_words: [minus]
decimal_separator: ","
group_separators: [".", " ", "'", "’"]
symbols: {"%": prozent, "°": grad, "&": und, "+": plus}
ordinal_suffixes: [ten, ter, tes, te]
number_connectors: [und]
one_multipliers: [""]
scale_words: [million, millionen, milliarde, milliarden]
month_names: [januar, februar, märz, april, mai, juni, juli, august, september, oktober, november, dezember]
currencies:
  EUR: {symbols: [€], units: [euro, euro, euros], subunits: [cent, cent]}
  USD: {symbols: [$], units: [dollar, dollar, us dollar], subunits: [cent, cent]}
  GBP: {symbols: [£], units: [pfund, pfund], subunits: [penny, pence]}
  JPY: {symbols: [¥], units: [yen, yen]}
  KRW: {symbols: [₩], units: [won, won]}
  CHF: {units: [franken, franken, schweizer franken], subunits: [rappen, rappen]}
money_readings: ["{units} {unit} {subunits}", "{units} {unit} und {subunits} {subunit}"]
date_readings: ["{day}ter {month_name} {year}"]
rewrite_rules:
  '(?P<hour>\d\d?)(?:[:.]00 uhr\b|:00)': ["{hour} uhr"]
  '(?P<hour>\d\d?)(?::|\.(?=\d\d uhr\b))(?P<minute>\d\d)(?: uhr\b)?': ["{hour} uhr {minute}"]
  '\b(?P<article>am|vom|zum|den) (?P<day>[0-3]?\d)\.(?P<month>0?[1-9]|1[0-2])\.(?!\d)': ["{article} {day}ten {month_name}"]
  # A full stop marks an ordinal only after an article or before a month; elsewhere it may end the sentence.
  '\b(?P<article>am|im|vom|zum|zur|beim|de[nms]) (?P<rank>\d{1,3})\.(?!\d)': ["{article} {rank}ten", "{article} {rank}"]
  '\b(?P<article>der|die|das) (?P<rank>\d{1,3})\.(?!\d)': ["{article} {rank}te", "{article} {rank}"]
  '(?P<day>\d\d?)\. (?P<name>jan|feb|mär|apr|mai|jun|jul|aug|sep|okt|nov|dez)(?P<rest>\w*)': ["{day}ter {name}{rest}"]
type_rules:
  unsigned_number:
    - "{1..999999:whole} [und] {proper_fraction:fraction}"
    - "{proper_fraction:fraction}"
    - "{one_and_a_half:whole}"
    - "{two:whole}"
    - "{11..19:hundreds} hundert [[und] {1..99:whole}]"
    - "({1..999:whole} ({decimals:fraction}|{proper_fraction:fraction})|{one_and_a_half:whole}) {scale:scale}"
  proper_fraction: {"(einhalb|eine halbe|ein halber|ein halbes|einen halben)": "0.5", "(ein|eine) viertel": "0.25",
    "[eine] dreiviertel": "0.75"}
  one_and_a_half: {anderthalb: "1.5"}
  two: {zwo: "2"}
  scale: {"million[en]": "1e6", "milliarde[n]": "1e9"}
  ordinal_prefix: ["(der|die|das|den|dem)"]

  digit_group_1: {zwo: "2"}
  repeat_2: ["(doppel|zweimal)"]
  repeat_3: [dreimal]
  letter: {"(anton|alpha)": A, "(berta|bravo|be)": B, "(cäsar|charlie|ce)": C, "(dora|delta|de)": D, "(emil|echo)": E,
    "(friedrich|foxtrot|ef)": F, "(gustav|golf|ge)": G, "(heinrich|hotel|ha)": H, "(ida|india)": I,
    "(julius|juliett|jot)": J, "(kaufmann|kilo|ka)": K, "(ludwig|lima|el)": L, "(martha|mike|em)": M,
    "(nordpol|november|en)": "N", "(otto|oscar)": O, "(paula|papa|pe)": P, "(quelle|quebec|ku)": Q,
    "(richard|romeo|er)": R, "(samuel|siegfried|sierra|es)": S, "(theodor|tango|te)": T, "(ulrich|uniform)": U,
    "(viktor|vau)": V, "(wilhelm|whiskey|we)": W, "(xanthippe|ix)": X, "(ypsilon|yankee)": "Y",
    "(zacharias|zeppelin|zulu|zett)": Z}

  time_prefix: ["(um|gegen)"]
  time: ["<clock_time> [{day_period:period}]", "{day_period:period} um <clock_time>",
    "[<minute_offset>] {named_hour:hour}"]
  clock_time:
    - "{0..24:hour}"
    - "{0..99:hour} uhr [[null] {0..99:minute}]"
    - "<minute_offset> {1..12:hour} [uhr]"
    - "([<minute_offset>] {half_hour:before}|{quarters_before:before}) {1..12:hour} [uhr]"
  minute_offset:
    - "({1..29:after} [minute[n]]|{quarter_hour:after}) nach"
    - "({1..29:before} [minute[n]]|{quarter_hour:before}) vor"
  quarter_hour: {viertel: "15"}
  half_hour: {halb: "30"}
  quarters_before: {dreiviertel: "15", viertel: "45"}
  named_hour: {"mittag[s]": "12", mitternacht: "24"}
  day_period: {"(morgens|früh|am morgen|in der früh)": "0", "(vormittags|am vormittag)": "1", "(mittags|am mittag)": "10",
    "(nachmittags|am nachmittag)": "12", "(abends|am abend)": "13", "(nachts|in der nacht)": "18"}

  date_prefix: ["(am|der|den|vom|zum)"]
  date:
    - "{relative_day:days}"
    - "[{weekday_direction:direction}] {weekday:weekday}"
    - "{weekday:weekday} {relative_period:calendar_week} woche"
    - "{relative_period:calendar_week} woche [am] {weekday:weekday}"
    - "[{weekday:weekday} [der|den|dem]] ({1..39th:day}|{1..39:day}) {month:month} [{year:year}]"
    - "[{weekday:weekday}] (am|den|dem) {1..39th:day} [{1..12th:month} [{year:year}]]"
    - "in <day_count>"
    - "{ago:direction} <day_count>"
  relative_day: {heute: "0", morgen: "1", übermorgen: "2", gestern: "-1", vorgestern: "-2"}
  weekday: {montag: "1", dienstag: "2", mittwoch: "3", donnerstag: "4", freitag: "5", "(samstag|sonnabend)": "6",
    sonntag: "7"}
  month: {jänner: "1"}
  weekday_direction: {"diese(n|r|m)": "0", "(nächste|kommende)(n|r)": "1", "(letzte|vergangene)(n|r)": "-1"}
  relative_period: {"diese[r]": "0", "nächste[r]": "1", "letzte[r]": "-1"}
  ago: {vor: "-1"}
  day_count: ["{1..999:days} tag[en]", "{1..99:weeks} woche[n]"]
  year: ["{1900..2199:whole}", "{19..19:hundreds} hundert [{1..99:whole}]"]

  duration_prefix: [für]
  duration:
    - "<duration_part> [[und] <duration_part>] [[und] <duration_part>]"
    - "{quantity:count} {time_unit:unit} {10..59:sixtieths}"
  duration_part: ["{quantity:count} {time_unit:unit}"]
  quantity:
    - "({proper_fraction:fraction}|{one_and_a_half:whole})"
    - "{0..99999:whole} [{decimals:fraction}|[und] {proper_fraction:fraction}]"
  time_unit: {"sekunde[n]": "1", "(minute[n]|min)": "60", "stunde[n]": "3600", "tag[e|en]": "86400", "woche[n]": "604800"}

  money:
    - "[{minus:sign}] {unsigned_number:units} {currency:currency} [<subunits>]"
    - "[{minus:sign}] {1..999:subunits} {subunit:subunit_currency}"
  subunits: ["[und] {0..99:subunits} {subunit:subunit_currency}", "[null] {1..99:subunits}"]

  # For transcript_formats.
  currency_symbol: {euro: €, dollar: $}
  large_scale: {million: Million, millionen: Millionen, milliarde: Milliarde, milliarden: Milliarden}
transcript_formats:
  "{numeral:amount} {currency_symbol:symbol}": "{amount:amount}\u00a0{symbol}"
  "{numeral:amount} {currency_symbol:symbol} ([und] {1..99:cents} cent|{10..99:cents})": "{amount:amount},{cents:02}\u00a0{symbol}"
  "{short_numeral:number} {large_scale:scale}": "{number:numeral} {scale}"
  "{numeral:number} {percent:sign}": "{number:numeral}\u00a0{sign}"
  "{0..24:hour} uhr": "{hour} Uhr"
  "{0..23:hour} uhr [null] {1..59:minute}": "{hour}:{minute:02} Uhr"
  "{1..31th:day} {month:month}": "{day}. {month:Month}"
questions: [was, wann, wo, wer, warum, wieso, wie, welche, welcher, welches, kannst du, können sie, gibt es]
proper_nouns: [Montag, Dienstag, Mittwoch, Donnerstag, Freitag, Samstag, Sonntag]


# Statistical NLU
sentence_openers: [und, aber, ja, nein, na, ach]
speech_acts:
  negation: ["(?<!vergiss )(nicht|nie|niemals|kein|keine|keinen|keinesfalls)"]
  quotation: ["(er|sie|jemand) (sagte|meinte)|hat (mir )?gesagt"]
  report: ["^(ich|wir|du|er|sie|jemand) (habe|haben|hast|hat|hatte) .*ge\\w+(t|en)$", "^(gestern|er)"]
  past_question: ["^(hast du|habe ich|haben wir|haben sie|hat|wurde|wurden|war|wer hat|warum)"]
  hypothetical_question: ["^(soll|sollte|muss) ich|^was passiert"]
  open_question: ["^(wer|wann|wo|was|welche\\w?|wie(?! kann ich)|ist|sind)"]
  instruction_question: ["^wie kann ich"]
request_cues: ["(kannst|könntest|würdest) du|(können|könnten|würden) sie", bitte, "ich (möchte|will|brauche|hätte gern)", möglich]
overriding_speech_acts: [negation, quotation]
antonyms:
  - [an|ein$|einschalten|anmachen|anschalten, aus|ausschalten|ausmachen]
  - [öffne\w*|auf$, schließ\w*|zu$]
  - [lauter|heller|wärmer|erhöh\w+, leiser|dunkler|kälter|verringer\w+|senk\w+]
  - [hinzu\w*|setz\w*|schreib\w*, entfern\w+|lösch\w*|streich\w*]
  - [buch\w+|bestell\w*|start\w*|stell\w*|send\w+|überweis\w*, stornier\w*|stopp\w*|abbrechen|lösch\w*|beend\w+]
request_frames: [kannst du _, bitte _, _ bitte, ich möchte _, hallo _, _ danke]
answer_frames: [das ist _, $ ist _, _ bitte]
slot_modifiers: [herr, herrn, frau, doktor]
placeholder_values:
  "": [brot, olivenöl, den bericht, katrin, dachboden, jazz, tomaten, hamburg, garten, batterien, seife]
background_sentences: [ja, nein, nein danke, das ist alles, auf wiedersehen, schönen tag noch, einen moment, genau,
  ich weiß nicht, wie geht es dir, sehr gut, vielleicht, wir sind am fluss spazieren gegangen, sie liest einen roman,
  die kinder schlafen noch, der suppe fehlt salz, mein knie tut weh, warum schnurren katzen, wie weit ist der mond weg,
  wer hat das fernrohr erfunden, erzähl mir eine geschichte, zeichne ein pferd, gib mir die schere, wasch das auto,
  ich möchte geige lernen, kannst du langsamer sprechen]
