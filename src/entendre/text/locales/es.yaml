# Spanish
half_readings: ["{} y medio", "{} y media"]
fillers: [eh, em, pues]
politeness_phrases: [hola, gracias, por favor]
negations: [no, nunca, sin, jamás, nada, ni, ningún, ninguna, ninguno, tampoco]
correction_markers: [perdón, perdona, no, digo, quiero decir, quise decir, mejor dicho, o sea, espera]
retractions: [olvídalo, olvídelo, olvida eso, cancela eso, déjalo, no importa]
conjunctions: [y, y luego, luego, y después, después, y también, además]
minus_words: [menos]
decimal_separator: ","
group_separators: [".", " "]
symbols: {"%": por ciento, "°": grados, "&": "y", "+": más}
ordinal_suffixes: [.º, .ª, º, ª]
scale_words: [mil, millón, millones]
month_names: [enero, febrero, marzo, abril, mayo, junio, julio, agosto, septiembre, octubre, noviembre, diciembre]
currencies:
  EUR: {symbols: [€], units: [euro, euros, de euros], subunits: [céntimo, céntimos]}
  USD: {symbols: [$], units: [dólar, dólares, de dólares], subunits: [centavo, centavos]}
  GBP: {symbols: [£], units: [libra, libras, libras esterlinas], subunits: [penique, peniques]}
  JPY: {symbols: [¥], units: [yen, yenes]}
  KRW: {symbols: [₩], units: [won, wones]}
  CHF: {units: [franco, francos, francos suizos]}
  MXN: {units: [peso, pesos, de pesos, pesos mexicanos], subunits: [centavo, centavos]}
money_readings: ["{units} {unit} con {subunits}", "{units} {unit} con {subunits} {subunit}", "{units} con {subunits}"]
date_readings: ["{day} de {month_name} de {year}"]
rewrite_rules:
  '(?P<hour>\d\d?):00': ["{hour}", "{hour} en punto", "{hour} horas"]
  '(?P<hour>\d\d?):0(?P<minute>\d)': ["{hour} y {minute}", "{hour} cero {minute}"]
  '(?P<hour>\d\d?):(?P<minute>\d\d)': ["{hour} {minute}", "{hour} y {minute}"]
regions:
  mx us pr do gt hn ni pa sv: {decimal_separator: ".", group_separators: [","]}
type_rules:
  unsigned_number:
    - "{0..999999:whole} y {proper_fraction:fraction}"
    - "{0..999999:whole} (punto|con) {decimal_digits:fraction}"
    - "{1..999:whole} {decimals:fraction} {scale:scale}"
    - "{1..999:whole} {scale:scale} y {proper_fraction:fraction}"
    - "{proper_fraction:fraction} [de] {scale:scale}"
  proper_fraction: {"medi(o|a)": "0.5", "[un] cuarto": "0.25", tres cuartos: "0.75"}
  scale: {"(millón|millones)": "1e6"}
  ordinal: ["{irregular_ordinal:whole}"]
  irregular_ordinal: {"undécim(o|a)": "11", "duodécim(o|a)": "12"}
  ordinal_prefix: ["(el|la)"]

  repeat_2: [doble]
  repeat_3: [triple]
  letter: {alfa: A, "(bravo|be)": B, "(charlie|ce)": C, "(delta|de)": D, eco: E, "(foxtrot|efe)": F, "(golf|ge)": G,
    "(hotel|hache)": H, "(india|i latina)": I, "(julieta|jota)": J, "(kilo|ka)": K, "(lima|ele)": L, "(mike|eme)": M,
    "(noviembre|ene)": "N", óscar: O, "(papa|pe)": P, "(quebec|cu)": Q, "(romeo|erre)": R, "(sierra|ese)": S,
    "(tango|te)": T, uniforme: U, "(víctor|uve)": V, "(whisky|uve doble|doble uve|doble ve)": W, equis: X,
    "(yanqui|i griega|ye)": "Y", "(zulú|zeta)": Z}

  time_prefix: ["[a|sobre|hacia] (las|la)", "(a|al|a la)"]
  time:
    - "{0..24:hour} [<minute>] [{day_period:period}]"
    - "{25..99:hour} (horas|en punto)"
    - "({1..29:before}|{quarter_hour:before}) para (las|la) {1..12:hour} [{day_period:period}]"
    - "{named_hour:hour} [y {hour_fraction:after}]"
  minute:
    - "(en punto|hora[s])"
    - "[hora[s]] ((y|con|cero) {0..99:minute}|{10..99:minute}) [minuto[s]|horas]"
    - "y {hour_fraction:after}"
    - "menos ({1..29:before}|{quarter_hour:before})"
  hour_fraction: {media: "30", cuarto: "15"}
  quarter_hour: {"[un] cuarto": "15"}
  named_hour: {mediodía: "12", medianoche: "0"}
  day_period: {"(a m|am|de la madrugada)": "0", de la mañana: "1", del mediodía: "10", "(p m|pm|de la tarde)": "12",
    de la noche: "18"}

  date_prefix: [el, para]
  date:
    - "{relative_day:days}"
    - "[{weekday_direction:direction}] {weekday:weekday}"
    - "{weekday:weekday} {weekday_direction:direction}"
    - "{weekday:weekday} de la ({weekday_direction:calendar_week} semana|semana {weekday_direction:calendar_week})"
    - "[el] [día|{weekday:weekday}] <day> de {month:month} [(de|del) {1900..2199:year}]"
    - "(el [día]|[el] {weekday:weekday}) <day>"
    - "(en|dentro de) <day_count>"
    - "{ago:direction} <day_count>"
  day: ["{1..39:day}", "{1..1th:day}"]
  relative_day: {hoy: "0", mañana: "1", pasado mañana: "2", ayer: "-1", "(anteayer|antier|antes de ayer)": "-2"}
  weekday: {lunes: "1", martes: "2", miércoles: "3", jueves: "4", viernes: "5", sábado: "6", domingo: "7"}
  month: {setiembre: "9"}
  weekday_direction: {este: "0", "(próxim(o|a)|que viene)": "1", "pasad(o|a)": "-1"}
  ago: {hace: "-1"}
  day_count: ["{1..999:days} día[s]", "{1..99:weeks} semana[s]"]

  duration_prefix: [durante]
  duration:
    - "<duration_part> [[y] <duration_part>] [[y] <duration_part>]"
    - "[{quantity:count}] {time_unit:unit} y ({proper_fraction:extra}|{1..59:sixtieths})"
  duration_part: ["{quantity:count} {time_unit:unit}", "{proper_fraction:count} [de] {time_unit:unit}"]
  quantity: ["{0..99999:whole} [{decimals:fraction}]"]
  time_unit: {"segundo[s]": "1", "(minuto[s]|min)": "60", "hora[s]": "3600", "día[s]": "86400", "semana[s]": "604800"}

  money:
    - "[{minus:sign}] {unsigned_number:units} {currency:currency} [<subunits>]"
    - "[{minus:sign}] {1..999:subunits} {subunit:subunit_currency}"
  subunits: ["[con|y] {0..99:subunits} {subunit:subunit_currency}", "[con] {1..99:subunits}",
    "y {proper_fraction:fraction}"]

  # For transcript_formats.
  currency_symbol: {"euro[s]": €}
  large_scale: {millón: millón, millones: millones}
transcript_formats:
  "{numeral:amount} {currency_symbol:symbol}": "{amount:amount}\u00a0{symbol}"
  "{numeral:amount} {currency_symbol:symbol} (con {10..99:cents}|[con|y] {1..99:cents} céntimo[s])": "{amount:amount},{cents:02}\u00a0{symbol}"
  "{short_numeral:number} {large_scale:scale}": "{number:numeral} {scale}"
  "a las {2..23:hour} (y {1..59:minute}|{10..59:minute})": "a las {hour}:{minute:02}"
  "{1..31:day} de {month:month}": "{day} de {month:month}"
questions: [qué, cuándo, dónde, quién, por qué, cómo, cuál, cuánto, cuánta, cuántos, cuántas]
question_format: "¿{}?"


# Statistical NLU
sentence_openers: [y, pero, bueno, sí, oye, ah]
speech_acts:
  negation: ["^(no(?! (olvides|puedo|funciona))|nunca|jamás)", "no (quiero|necesito|hace falta|debes|hay que)"]
  quotation: ["(él|ella|alguien|me) (dijo|pidió|ha dicho)"]
  report: ["^(yo |ya )*(he|hemos|ha|han) \\w+(ado|ido|to)", "^(ayer|él|ella|alguien|acabo de)", "^(yo |ya )*(?!qu|aqu)\\w{3,}[éíó]"]
  past_question: ["^(has|habéis|quién|por qué)|^\\w+(aste|iste)"]
  hypothetical_question: ["^(debo|debería|qué pasa si|qué pasaría)"]
  open_question: ["^(cuándo|dónde|qué|cuál|cuáles|cuánt[oa]s?|está|están|hay)"]
  instruction_question: ["^cómo"]
request_cues: ["puedes|podrías|puede|podría", por favor, "quiero|quisiera|necesito|me gustaría", posible]
overriding_speech_acts: [negation, quotation]
antonyms:
  - [enc(ie|e)nd\w+|prend\w+|activ\w+, apag\w+|desactiv\w+]
  - [abr(e|ir|a), c(ie|e)rr\w+]
  - [sub(e|ir|a)|aument\w+, baj(a|ar|e)|reduc\w+|disminu\w+]
  - [añad\w+|agreg\w+, quit\w+|elimin\w+|borr\w+]
  - ['reserv\w+|pid\w+|env[ií]\w+|inici\w+|program\w+', cancel\w+|anul\w+|detén|detener]
request_frames: [puedes _, por favor _, _ por favor, quiero _, hola _, _ gracias]
answer_frames: [es _, el $ es _, _ por favor]
slot_modifiers: [señor, señora, doctor, doctora]
placeholder_values:
  "": [pan, aceite de oliva, el informe, lucía, desván, jazz, tomates, sevilla, jardín, pilas, jabón]
background_sentences: [sí, "no", no gracias, eso es todo, adiós, buen día, un momento, de acuerdo, no lo sé, cómo estás,
  muy bien, quizás, paseamos junto al río, ella lee una novela, los niños siguen dormidos, a la sopa le falta sal,
  me duele la rodilla, por qué ronronean los gatos, a qué distancia está la luna, quién inventó el telescopio,
  cuéntame un cuento, dibuja un caballo, pásame las tijeras, lava el coche, quiero aprender violín,
  puedes hablar más despacio]
