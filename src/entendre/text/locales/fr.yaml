# French
half_readings: ["{} et demi", "{} et demie"]
fillers: [euh, heu, hum, ben, alors]
politeness_phrases: [bonjour, merci, s'il te plaît, s'il vous plaît]
negations: [non, pas, jamais, sans, ne, rien, aucun, aucune, ni]
correction_markers: [pardon, non, je veux dire, enfin, plutôt, ou plutôt, en fait, désolé, désolée, attends, attendez,
  excusez-moi]
retractions: [laisse tomber, laissez tomber, oublie ça, oubliez ça, annule ça, annulez ça, j'ai changé d'avis]
conjunctions: [et, et puis, puis, ensuite, et ensuite, et aussi, après ça]
articles: [le, la, les, l', un, une, des]
respellings: {
  "(?<=...)(er|ez)$": e, "(?<=..)[stx]+$": "", "ch": S, "h": "", "e?au": o, "[ae]i": e, "qu": k, "c(?=[eiy])": s,
  "g(?=[eiy])": j, "[ae][nm](?![aeiouy])": A, "(?<=..)e+$": ""}
minus_words: [moins]
decimal_separator: ","
group_separators: [" ", "."]
symbols: {"%": pour cent, "°": degrés, "&": et, "+": plus}
ordinal_suffixes: [ère, ème, er, re, e]
scale_words: [million, millions, milliard, milliards]
month_names: [janvier, février, mars, avril, mai, juin, juillet, août, septembre, octobre, novembre, décembre]
currencies:
  EUR: {symbols: [€], units: [euro, euros, d'euros], subunits: [centime, centimes]}
  USD: {symbols: [$], units: [dollar, dollars, de dollars, dollars américains], subunits: [cent, cents]}
  GBP: {symbols: [£], units: [livre, livres, livres sterling], subunits: [penny, pence]}
  JPY: {symbols: [¥], units: [yen, yens]}
  KRW: {symbols: [₩], units: [won, wons]}
  CHF: {units: [franc, francs, franc suisse, francs suisses], subunits: [centime, centimes]}
  CAD: {units: [dollar canadien, dollars canadiens], subunits: [cent, cents]}
money_readings: ["{units} {unit} {subunits}", "{units} {unit} et {subunits} {subunit}"]
date_readings: ["{day} {month_name} {year}"]
rewrite_rules:
  '(?P<hour>\d\d?)(?::00|\s?h(?:\s?00)?(?!\s?\d\d|[^\W\d]))': ["{hour} heures", "{hour} heure"]
  '(?P<hour>\d\d?)(?::|\s?h\s?)(?P<minute>\d\d)': ["{hour} heures {minute}", "{hour} heure {minute}"]
  '(?P<count>\d+)h(?![^\W\d])': ["{count} heures"]
type_rules:
  unsigned_number:
    - "{0..999999:whole} et {proper_fraction:fraction}"
    - "{11..19:hundreds} cent[s] [{1..99:whole}]"
    - "{1..999:whole} {decimals:fraction} {scale:scale}"
    - "{1..999:whole} {scale:scale} et {proper_fraction:fraction}"
  proper_fraction: {"demi[e]": "0.5", "[un] quart": "0.25", trois quarts: "0.75"}
  scale: {"million[s]": "1e6", "milliard[s]": "1e9"}
  ordinal: ["{second:whole}"]
  second: {"second[e]": "2"}
  ordinal_prefix: ["(le|la)"]

  digit_group_2: ["zéro {1..9:whole}"]
  repeat_2: ["(double|deux fois)"]
  repeat_3: ["(triple|trois fois)"]
  letter: {alpha: A, "(bravo|bé)": B, "(charlie|cé)": C, "(delta|dé)": D, "(écho|echo)": E, "(foxtrot|effe)": F,
    "(golf|gé)": G, "(hôtel|ache)": H, india: I, "(juliette|ji)": J, "(kilo|ka)": K, "(lima|elle)": L,
    "(mike|emme)": M, "(november|enne)": "N", oscar: O, "(papa|pé)": P, "(québec|ku)": Q, "(roméo|erre)": R,
    "(sierra|esse)": S, "(tango|té)": T, uniforme: U, "(victor|vé)": V, "(whisky|double vé|double v)": W,
    "(x ray|ixe)": X, "(yankee|i grec)": "Y", "(zoulou|zède)": Z}

  time_prefix: ["(à|vers)"]
  time: ["({0..99:hour} heure[s]|{named_hour:hour}) [<minute>] [pile] [{day_period:period}]"]
  minute:
    - "[zéro|et] {0..99:minute} [minute[s]]"
    - "{hour_fraction:after}"
    - "moins ({1..35:before}|{quarter_hour:before})"
  hour_fraction: {"et demi[e]": "30", "(et|un) quart": "15", trois quarts: "45"}
  quarter_hour: {"[le|un] quart": "15"}
  named_hour: {midi: "12", minuit: "0"}
  day_period: {"(du|ce) matin": "0", "(de l'après midi|cet après midi)": "12", "(du|ce) soir": "13",
    "(de la|cette) nuit": "18"}

  date_prefix: [le, pour]
  date:
    - "{relative_day:days}"
    - "[{this:direction}] {weekday:weekday}"
    - "{weekday:weekday} {weekday_direction:direction}"
    - "{weekday:weekday} de la semaine {weekday_direction:calendar_week}"
    - "[le] [{weekday:weekday}] <day> {month:month} [{year:year}|prochain]"
    - "(le|[le] {weekday:weekday}) <day> [du mois {weekday_direction:months}]"
    - "dans <day_count>"
    - "{ago:direction} <day_count>"
  day: ["{1..39:day}", "{1..1th:day}"]
  relative_day: {"aujourd'hui": "0", demain: "1", après demain: "2", hier: "-1", avant hier: "-2"}
  weekday: {lundi: "1", mardi: "2", mercredi: "3", jeudi: "4", vendredi: "5", samedi: "6", dimanche: "7"}
  this: {ce: "0"}
  weekday_direction: {"prochain[e]": "1", "(dernier|dernière)": "-1"}
  ago: {il y a: "-1"}
  day_count: ["{1..999:days} jour[s]", "{1..99:weeks} semaine[s]"]
  year: ["{1900..2199:whole}", "{19..19:hundreds} cent[s] [{1..99:whole}]"]

  duration_prefix: [pendant]
  duration:
    - "<duration_part> [[et] <duration_part>] [[et] <duration_part>]"
    - "{quantity:count} {time_unit:unit} ([et] {proper_fraction:extra}|{1..59:sixtieths})"
  duration_part: ["{quantity:count} {time_unit:unit}", "{half:count} {time_unit:unit}", "{quarters:count} {of_hour:unit}"]
  half: {"[un|une] demi[e]": "0.5"}
  quarters: {"[un] quart": "0.25", trois quarts: "0.75"}
  of_hour: {"d'heure": "3600"}
  quantity: ["{0..99999:whole} [{decimals:fraction}]"]
  time_unit: {"seconde[s]": "1", "(minute[s]|min)": "60", "heure[s]": "3600", "(jour|journée)[s]": "86400",
    "semaine[s]": "604800"}

  money:
    - "[{minus:sign}] {unsigned_number:units} {currency:currency} [<subunits>]"
    - "[{minus:sign}] {1..99:subunits} {centime:subunit_currency}"
  centime: {"centime[s] [d'euro]": EUR}  # "cents" alone is ambiguous: "deux cents" is 200
  subunits: ["[et] {0..99:subunits} {subunit:subunit_currency}", "[zéro] {1..99:subunits}",
    "et {proper_fraction:fraction}"]

  # For transcript_formats.
  currency_symbol: {"euro[s]": €, "dollar[s]": $}
  large_scale: {million: million, millions: millions, milliard: milliard, milliards: milliards}
transcript_formats:
  "{numeral:amount} {currency_symbol:symbol}": "{amount:amount}\u00a0{symbol}"
  "{numeral:amount} {currency_symbol:symbol} ([et] {1..99:cents} centime[s]|{10..99:cents})": "{amount:amount},{cents:02}\u00a0{symbol}"
  "{short_numeral:number} {large_scale:scale}": "{number:numeral} {scale}"
  "{numeral:number} {percent:sign}": "{number:numeral}\u00a0{sign}"
  "{0..23:hour} heure[s] ([zéro] {1..9:minute}|{10..59:minute})": "{hour}\u00a0h\u00a0{minute:02}"
  "{2..31:day} {month:month}": "{day} {month:month}"
  "premier {month:month}": "1er {month:month}"
  "zéro {1..9:digit}": "0{digit}"
questions: [est-ce que, est-ce qu'il, qu'est-ce que, quel, quelle, quels, quelles, où, pourquoi, comment, combien,
  peux-tu, pouvez-vous]
question_format: "{}\u00a0?"


# Statistical NLU
clitics: [l', d', j', n', m', t', s', c', qu']
sentence_openers: [et, mais, bon, donc, oui, non, ah, eh bien, dis]
speech_acts:
  negation:
    - "^(ne |n')(?!oublie)[\\w' -]+ (pas|plus|jamais|rien)|^(?!oublie)[\\w-]+ (pas|jamais)|^(pas|jamais|inutile|surtout pas)"
    - "(veux|voulais|souhaite|faut|dois|besoin) (surtout )?(pas|plus|jamais)|pas (besoin|la peine)|ne (pas|plus|jamais)"
  quotation: ["(il|elle|on|qui) (m'|nous |t')?a (dit|demandé)|(ils|elles) (m'|nous )?ont (dit|demandé)"]
  report:
    - "^(j'ai|tu as|il a|elle a|on a|nous avons|vous avez|ils ont|elles ont|quelqu'un a)( déjà| bien)? \\w+(é|is|it|int|ert|u)"
    - "^(hier|je viens de|je viens d')|^(il|elle) (?!fait|faut|faudrait|y|me)\\w+"
  past_question: ["^(as-tu|avez-vous|ai-je|a-t-on|a-t-il|a-t-elle|qui a|pourquoi)", "^est-ce (que |qu')(tu as|j'ai|vous avez|on a|il a|elle a)"]
  hypothetical_question: ["^(dois-je|devrais-je|faut-il|que se passe)", "^est-ce que je (dois|devrais)"]
  open_question: ["^(qui|quand|où|quel|quelle|quels|quelles|combien|qu'est-ce|est-ce|y a-t-il)|(est|sont)-(il|elle|ils|elles)"]
  instruction_question: ["^comment"]
request_cues: ["(peux|pourrais)-tu|(pouvez|pourriez)-vous|tu (peux|pourrais)|vous (pouvez|pourriez)", "s'il (te|vous) plaît",
  "je (veux|voudrais|souhaite)|j'aimerais|j'ai besoin", possible]
overriding_speech_acts: [negation, quotation]
antonyms:
  - [allum\w+|activ\w+|démarr\w+, étein\w+|désactiv\w+|coup\w+]
  - [ouvr\w+, ferm\w+]
  - [verrouill\w+, déverrouill\w+]
  - [mont(e|er|ez)|augment\w+, baiss\w+|diminu\w+|rédui\w+]
  - [ajout\w+|rajout\w+, 'retir\w+|enl[eè]v\w+|supprim\w+|effac\w+']
  - ['réserv\w+|command\w+|envo[iy]\w+|lanc\w+|cré\w+|programm\w+', annul\w+|arrêt\w+|supprim\w+]
  - ['ach[eè]t\w+', vend(s|re|ez)]
request_frames: [peux-tu _, est-ce que tu peux _, je voudrais _, _ s'il te plaît, bonjour _, _ merci, pourriez-vous _,
  il faudrait _, j'aimerais que tu _]
answer_frames: [c'est _, le $ c'est _, _ s'il vous plaît]
slot_modifiers: [monsieur, madame, docteur]
placeholder_values:
  "": [pain, huile d'olive, le rapport, camille, grenier, du jazz, tomates, sortir le chien, marseille,
    jardin, des piles, docteur martin, jus d'orange, vélo, couloir, savon]
background_sentences: [oui, non, non merci, c'est tout, au revoir, bonne journée, d'accord, un instant, je ne sais pas,
  comment ça va, très bien, pardon, c'est ça, peut-être, vous m'entendez, merci beaucoup pour votre aide,
  nous avons marché le long de la rivière, elle lit un roman, les enfants dorment encore, le match est fini,
  cette soupe manque de sel, j'ai fait un rêve étrange, nos voisins ont acheté un tracteur, j'ai mal au genou,
  pourquoi les chats ronronnent, qui a inventé le télescope, à quelle distance est la lune, que veut dire ce mot,
  où as-tu grandi, raconte-moi une histoire, dessine un cheval, explique les volcans, passe-moi les ciseaux,
  écris un poème, lave la voiture, je veux apprendre le violon, peux-tu parler moins vite, allons à la pêche]
