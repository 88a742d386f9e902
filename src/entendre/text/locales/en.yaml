# English
half_readings: ["{} and a half"]
fillers: [uh, um, er, erm, ah, hmm, mm]
politeness_phrases: [please, okay, ok, hey, hi, hello, thanks, thank you]
negations: [no, not, don't, never, without, nothing, cancel, didn't, doesn't, can't, cannot, won't, wouldn't,
  shouldn't, couldn't, mustn't, isn't, aren't, wasn't, weren't, haven't, hasn't, hadn't, ain't, dont, didnt, doesnt,
  cant, neither, nor, none]
correction_markers: [sorry, no, i mean, i meant, actually, rather, or rather, wait, no wait, make that, make it,
  correction, oops, excuse me, i'm sorry, my bad]
negating_phrases: [no need, no reason, no point, no longer, there's no, there is no, have no, want no, rather not,
  rather you]
retractions: [forget that, forget it, forget about it, cancel that, cancel it, never mind, nevermind, scratch that,
  ignore that, disregard that, don't bother, i changed my mind, i've changed my mind]
conjunctions: [and, and then, then, and also, also, after that, and after that, plus]
articles: [a, an, the]
contractions: {i'd: i would, i'm: i am, i'll: i will, i've: i have, it's: it is, that's: that is, what's: what is,
  where's: where is, who's: who is, how's: how is, let's: let us, don't: do not, didn't: did not, can't: cannot,
  gimme: give me, wanna: want to, gonna: going to}
respellings: {
  "^(to|two)$": too, "^(for|fore)$": four, "^won$": one, "^(oh|owe)$": o, "^(buy|bye)$": by, "^(aye|eye)$": i,
  "^(their|theyre)$": there, "^hour": our, "^hear$": here, "^know": no, "^(you|ewe)$": u, "^ok$": okay,
  "^[kgp]n": n, "^ps": s, "^wr": r, "^who": ho, "^wh": w, "mb$": m, "eight": ate, "ight": ite, "eigh": ay, "igh": ie,
  "(?<=[aeiou])gh": "", "t?ch": C, "sh|ti(?=on)": S, "th": T, "c(?=[eiy])": s, "d?g(?=e)": j, "x": ks, "qu": kw,
  "(?<=[aeiou])h(?![aeiouy])": "", "a(?=[^aeiouy]es?$)|a[iy]": A, "e[ea]": E, "i(?=[^aeiouy]es?$)": I,
  "o(?=[^aeiouy]es?$)|oa|oe$": O, "oo|ew|ue$": u, "(?<=..[^aeiouy])e(?=s?$)|(?<=[AIO].)e(?=s?$)": "", "(ie|ey)$": y,
  "[eiu]r": R}
minus_words: [minus, negative]
decimal_separator: "."
group_separators: [","]
symbols: {"%": percent, "°": degrees, "&": and, "+": plus, "@": at}
abbreviations: {mr: [mister], mrs: [missus], dr: [doctor], st: [saint, street], ok: [okay]}
ordinal_suffixes: [st, nd, rd, th]
number_connectors: [and]
one_multipliers: [a, ""]
scale_words: [thousand, million, billion]
month_names: [january, february, march, april, may, june, july, august, september, october, november, december]
currencies:
  USD: {symbols: [$, us$], units: [dollar, dollars, buck, bucks, us dollars], subunits: [cent, cents]}
  EUR: {symbols: [€], units: [euro, euros], subunits: [cent, cents, euro cents]}
  GBP: {symbols: [£], units: [pound, pounds, quid, pounds sterling], subunits: [penny, pence]}
  JPY: {symbols: [¥], units: [yen, yen]}
  KRW: {symbols: [₩], units: [won, won]}
  INR: {symbols: [₹], units: [rupee, rupees]}
  CHF: {units: [franc, francs, swiss franc, swiss francs]}
  CAD: {units: [canadian dollar, canadian dollars], subunits: [cent, cents]}
  AUD: {units: [australian dollar, australian dollars], subunits: [cent, cents]}
  MXN: {units: [peso, pesos, mexican pesos]}
  CNY: {units: [yuan, yuan]}
money_readings: ["{units} {unit} {subunits} {subunit}", "{units} {unit} and {subunits} {subunit}",
  "{units} {unit} {subunits}", "{units} {subunits}"]
date_order: mdy
date_readings: ["{month_name} {day}th {year}", "the {day}th of {month_name} {year}", "{month} {day} {year}"]
rewrite_rules:
  '(?P<hour>\d\d?)[:.]00 ?(?P<period>[ap]\.?m\b)': ["{hour} {period}", "{hour} o'clock {period}"]
  '(?P<hour>\d\d?)\.(?P<minute>\d\d ?[ap]\.?m\b)': ["{hour}:{minute}"]
  '(?P<hour>\d\d?):00': ["{hour} o'clock", "{hour}", "{hour} hundred"]
  '(?P<hour>\d\d?):0(?P<minute>\d)': ["{hour} oh {minute}", "{hour} zero {minute}"]
  '(?P<hour>\d\d?):(?P<minute>\d\d)': ["{hour} {minute}"]
  '(?<![\d/])(?P<whole>\d{1,3})(?: 1/2| ?½)(?![\d/])': ["{whole} and a half"]
  '(?<![\d/])(?:1/2|½)(?![\d/])': [a half, one half, half]
  '(?<![\d/])(?:1/4|¼)(?![\d/])': [a quarter, one quarter]
  '(?<![\d/])(?:3/4|¾)(?![\d/])': [three quarters]
  # The comma keeps the rule from applying to its own result.
  '\b(?P<name>jan(?:uary)?|feb(?:ruary)?|march|april|may|june|july|august|(?:sept|octo|nov|dec)(?:ember|ber)?) (?P<day>[1-3]?\d)\b(?![:.,]\d)':
    ["{name}, {day}", "{name} {day}th", "{name} the {day}th"]
regions:
  gb ie au nz in za: {date_order: dmy}
type_rules:
  unsigned_number:
    - "[oh|nought] {decimals:fraction}"
    - "{0..999999:whole} and {proper_fraction:fraction}"
    - "{proper_fraction:fraction}"
    - "{0..999:whole} ({decimals:fraction}|and {proper_fraction:fraction}) {scale:scale}"
    - "{proper_fraction:fraction} [of] a {scale:scale}"
    - "{1..99:whole} {dozen:scale}"
    - "a {dozen:scale}"
  numeral: ["<colloquial_number>"]
  colloquial_number:
    - "{11..99:hundreds} hundred [[and] {1..99:whole}]"
    - "{1..20:hundreds} ({10..99:whole}|oh {1..9:whole})"
  proper_fraction: {"[a|one] half": "0.5", "(a|one) quarter": "0.25", "three quarters": "0.75"}
  scale: {thousand: "1e3", million: "1e6", billion: "1e9", dozen: "12"}
  dozen: {dozen: "12"}
  ordinal_prefix: [the]

  digit_group_1: {"(oh|o|nought)": "0", niner: "9"}
  digit_group_4: ["{11..99:hundreds} hundred"]
  repeat_2: [double]
  repeat_3: ["(triple|treble)"]
  letter: {"(alpha|alfa|ay)": A, "(bravo|bee|be)": B, "(charlie|see|cee)": C, "(delta|dee)": D, echo: E,
    "(foxtrot|eff)": F, "(golf|gee)": G, "(hotel|aitch)": H, "(india|eye)": I, "(juliet|juliett|jay)": J,
    "(kilo|kay)": K, "(lima|el)": L, "(mike|em)": M, "(november|en)": "N", oscar: O, "(papa|pee)": P,
    "(quebec|cue|queue)": Q, "(romeo|are)": R, "(sierra|ess)": S, "(tango|tee|tea)": T, "(uniform|you)": U,
    "(victor|vee)": V, "(whiskey|whisky|double u|double you)": W, "(x ray|ex)": X, "(yankee|why)": "Y",
    "(zulu|zee|zed)": Z}
  letter_by_example: {"a (as in|for) (alpha|alfa|apple)": "A", "b (as in|for) (bravo|boy)": "B",
    "c (as in|for) (charlie|cat)": "C", "d (as in|for) (delta|david|dog)": "D", "e (as in|for) (echo|edward)": "E",
    "f (as in|for) (foxtrot|frank)": "F", "g (as in|for) (golf|george)": "G", "h (as in|for) (hotel|henry)": "H",
    "i (as in|for) (india)": "I", "j (as in|for) (juliet|juliett|john)": "J", "k (as in|for) (kilo|king)": "K",
    "l (as in|for) (lima|larry)": "L", "m (as in|for) (mike|mary)": "M", "n (as in|for) (november|nancy)": "N",
    "o (as in|for) (oscar)": "O", "p (as in|for) (papa|peter|paul)": "P", "q (as in|for) (quebec|queen)": "Q",
    "r (as in|for) (romeo|robert)": "R", "s (as in|for) (sierra|sam)": "S", "t (as in|for) (tango|tom)": "T",
    "u (as in|for) (uniform|umbrella)": "U", "v (as in|for) (victor)": "V",
    "w (as in|for) (whiskey|whisky|william)": "W", "x (as in|for) (x ray)": "X", "y (as in|for) (yankee|yellow)": "Y",
    "z (as in|for) (zulu|zebra)": "Z"}

  time_prefix: ["[at] (around|about)", at]
  time:
    - "{0..24:hour}"
    - "{0..99:hour} (o'clock [<period>]|<period>)"
    - "{0..29:hour} <minute> [o'clock] [<period>]"
    - "[oh|zero] {0..24:hour} hundred [hours]"
    - "(oh|zero) {0..9:hour} <minute> [hours]"
    - "<minute_offset> ({1..12:hour} [o'clock] [<period>]|{named_hour:hour})"
    - "[twelve] {named_hour:hour}"
    - "{half_hour:after} {1..12:hour} [<period>]"
  minute: ["{10..99:minute}", "(oh|o|zero) {1..9:minute}"]
  minute_offset:
    - "({1..59:after} [minute[s]]|{quarter_hour:after}|{half_hour:after}) (past|after)"
    - "({1..59:before} [minute[s]]|{quarter_hour:before}) (to|till|before|of)"
  quarter_hour: {"[a] quarter": "15"}
  half_hour: {half: "30"}
  named_hour: {"(noon|midday)": "12", midnight: "24"}
  period: ["{day_period:period}"]
  day_period: {"(a m|am|(in the|this) morning)": "0", "(p m|pm|(in the|this) afternoon)": "12",
    "(in the|this) evening": "13", "(at night|tonight)": "17"}

  date_prefix: ["on"]
  date:
    - "{relative_day:days}"
    - "[{weekday_direction:direction}] {weekday:weekday}"
    - "{weekday:weekday} [of] {relative_period:calendar_week} week"
    - "{relative_period:calendar_week} week [on] {weekday:weekday}"
    - "[{weekday:weekday}] {month:month} ([the] {1..39th:day}|{1..39:day}) [<year>]"
    - "[{weekday:weekday}] ([the] {1..39th:day} [of]|{1..39:day}) {month:month} [<year>]"
    - "[{weekday:weekday}] the {1..39th:day} [of {relative_period:months} month]"
    - "in <day_count>"
    - "<day_count> (from (now|today|{weekday:weekday})|{ago:direction})"
  relative_day: {"(today|tonight)": "0", tomorrow: "1", "[the] day after tomorrow": "2", yesterday: "-1",
    "[the] day before yesterday": "-2"}
  weekday: {monday: "1", tuesday: "2", wednesday: "3", thursday: "4", friday: "5", saturday: "6", sunday: "7"}
  month: {jan: "1", feb: "2", mar: "3", apr: "4", jun: "6", jul: "7", aug: "8", "(sep|sept)": "9", oct: "10",
    nov: "11", dec: "12"}
  weekday_direction: {this: "0", "(next|[this] coming)": "1", last: "-1"}
  relative_period: {this: "0", next: "1", last: "-1"}
  ago: {ago: "-1"}
  day_count: ["({1..999:days}|{article:days}) day[s]", "({1..99:weeks}|{article:weeks}) week[s]"]
  article: {"(a|an)": "1"}
  year: ["{1900..2199:year}", "{year_in_pairs:year}", "{relative_period:years} year"]
  year_in_pairs: ["{19..20:hundreds} ({10..99:whole}|oh {1..9:whole}|hundred)"]

  duration_prefix: [for]
  duration:
    - "<duration_part> [[and] <duration_part>] [[and] <duration_part>]"
    - "({quantity:count}|{article:count}) {time_unit:unit} (and {proper_fraction:extra}|{10..59:sixtieths})"
  duration_part:
    - "({quantity:count}|{article:count}) {time_unit:unit}"
    - "{proper_fraction:count} [[of] (a|an)] {time_unit:unit}"
  quantity: ["{0..99999:whole} [{decimals:fraction}|and {proper_fraction:fraction}]", "{11..19:hundreds} hundred"]
  time_unit: {"(second|sec)[s]": "1", "(minute|min)[s]": "60", "(hour[s]|hr[s])": "3600", "day[s]": "86400",
    "week[s]": "604800"}

  money:
    - "[{minus:sign}] ({unsigned_number:units}|{article:units}) {currency:currency} [<subunits>]"
    - "[{minus:sign}] {1..999:subunits} {subunit:subunit_currency}"
  subunits: ["[and] {0..99:subunits} {subunit:subunit_currency}", "[oh] {1..99:subunits}"]

  # For transcript_formats.
  meridiem: {"(a m|am)": AM, "(p m|pm)": PM}
  time_preposition: {at: at, until: until, till: till}
  day_part: {morning: morning, afternoon: afternoon, evening: evening}
  currency_symbol: {"dollar[s]": $, "euro[s]": €, pounds sterling: £}
  large_scale: {million: million, billion: billion}
  cents: ["[and] {1..99:cents} cent[s]", "{10..99:cents}"]
  clock_minute: ["{10..59:minute}", "(oh|o) {1..9:minute}"]
  calendar_year: ["{1900..2199:year}", "{year_in_pairs:year}"]
transcript_formats:
  "{numeral:amount} {currency_symbol:symbol}": "{symbol}{amount:amount}"
  "{numeral:amount} {currency_symbol:symbol} <cents>": "{symbol}{amount:amount}.{cents:02}"
  "{short_numeral:amount} {large_scale:scale} {currency_symbol:symbol}": "{symbol}{amount:numeral} {scale}"
  "{short_numeral:number} {large_scale:scale}": "{number:numeral} {scale}"
  "{1..12:hour} <clock_minute> {meridiem:period}": "{hour}:{minute:02} {period}"
  "{1..12:hour} [o'clock] {meridiem:period}": "{hour} {period}"
  "{1..12:hour} o'clock": "{hour} o'clock"
  "{1..12:hour} <clock_minute> in the {day_part:part}": "{hour}:{minute:02} in the {part}"
  "{time_preposition:preposition} {1..12:hour} <clock_minute>": "{preposition} {hour}:{minute:02}"
  "{time_preposition:preposition} {1..12:hour} <clock_minute> {meridiem:period}": "{preposition} {hour}:{minute:02} {period}"
  "{month:month} [the] {1..31th:day} <calendar_year>": "{month:Month} {day}, {year}"
  "{month:month} {1..31th:day}": "{month:Month} {day:ordinal}"
  "{month:month} the {1..31th:day}": "{month:Month} the {day:ordinal}"
  "{1..31th:day} of {month:month}": "{day:ordinal} of {month:Month}"
  "{month:month} <calendar_year>": "{month:Month} {year}"
  "{colloquial_number:number}": "{number}"
  "{10..999th:number}": "{number:ordinal}"
street_types: [street, avenue, road, boulevard, lane]
code_formats: ["###-####", "###-###-####", "#-###-###-####"]
questions: [what, what's, when, where, where's, who, who's, why, how, how's, which, can you, can i, can we, could you,
  could i, would you, will you, do you, do i, do we, did you, did i, does, is it, is there, is that, is this, is the,
  are you, are there, are we, have you, may i, should i, shall we]
# Phrases that are written with these capitals wherever they occur.
proper_nouns: [I, I'm, I'd, I'll, I've, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday, January, February,
  April, June, July, August, September, October, November, December, Christmas, Easter, English, French, German, Spanish,
  Italian, Korean, Chinese, Japanese, American, British, European, Africa, America, Asia, Australia, Europe, Brazil,
  Canada, China, England, France, Germany, India, Ireland, Italy, Japan, Korea, Mexico, Russia, Scotland, Spain,
  United States, United Kingdom, Berlin, Boston, Chicago, London, Los Angeles, Madrid, Paris, Rome, San Francisco, Seattle,
  Seoul, Sydney, Tokyo, Toronto, Alabama, Alaska, Arizona, Arkansas, California, Colorado, Connecticut, Delaware, Florida,
  Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana, Maine, Maryland, Massachusetts, Michigan,
  Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada, New Hampshire, New Jersey, New Mexico, New York,
  North Carolina, North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania, Rhode Island, South Carolina, South Dakota,
  Tennessee, Texas, Utah, Vermont, Virginia, Washington, West Virginia, Wisconsin, Wyoming]
# Each group of a match is a name.
name_patterns:
  - '\b(?:my|his|her) name(?: is|''s) (?!(?:not|uh|um|on|in|spel\w+)\b)([a-z]+)(?: (?!(?:and|but|so|or|from|with|at|in|on|can|could|what|when|how|is|my|the|to|please|um|uh|i)\b)([a-z]+)\b(?!''))?'
  - '\b(mister|missus|mrs?|dr) ([a-z]+)'
  - '(?<![$€£:.,\d])\d+ (?!(?:the|a|an|on|in|to|of|down|up)\b)([a-z]+)(?: (?!(?:the|a|an|this|that|my|your)\b)([a-z]+))? (street|avenue|road|boulevard|lane)\b'
  - '\b(main|high|wall|oxford|first|second|third|fourth|fifth) (street|avenue)\b'


# Statistical NLU
clitics: ["'s"]
sentence_openers: [well, so, and, but, oh, "yes", yeah, "no(?! (need|more))", now, actually, wait, sorry, look, listen,
  uhm, alright, by the way, just, "(my name is|my name's|this is|i'm) _"]
slot_modifiers: [more, extra, additional, another, mister, missus, miss, ms, mr, mrs, doctor, dr]
speech_acts:
  negation:
    - "(?<!i )(?<!we )(?<!they )(?<!that )(?<!why )(?<!if you )(?<!why do you )(don't|dont|do not)(?! (forget|let me forget|you|i|have|know))"
    - "^(never|not|no need|no more|nobody|under no circumstances|avoid|refrain|hold off|stop \\w+ing|quit \\w+ing)"
    - "(don't|dont|do not|didn't|did not|no longer|never|wouldn't) (really |actually |ever )?(want|need|wish|like|mean|ask|asked|tell|told|say|said)(?! to (forget|miss|run out))"
    - "(you|we|i) (should not|shouldn't|must not|mustn't|needn't|need not|should never|must never|don't have to|do not have to)"
    - "(let's|rather|better|please|could you|can you|would you|will you) (not|never)"
    - "(rather|prefer|wish|better)( if| that)? (you|we) (didn't|did not|wouldn't|don't)"
    - "(no need|no reason|not necessary) (to|for)"
    - "(i'm|i am|we're|we are) not going to|(i|we) (won't|will not)|not to"
    - "^(i|we) (really )?(hate|dislike|regret|refuse|can't stand)|no point (in )?\\w+ing|(decided|changed my mind) (not|against|about)"
  cancellation: ["^((can|could|would) you |(i want|i need|i'd like|i would like) to )?(please )?(cancel|undo|abort|revoke|reverse|call off|delete|forget about)"]
  quotation:
    - "(he|she|they|someone|somebody|who|(my|the) \\w+) (just |always )?(said|says|told|tells|asked|asks|yelled|shouted|wants (me|us) to|wanted (me|us) to)"
  report:
    - "^(i|we|you|he|she|they|someone|somebody|(my|our|the) \\w+)('ve|'s| have| has| had)?( just| already| finally| accidentally| recently| never)* (?!need|want|wonder|used|wished|hoped|forgot)(\\w+ed|sent|paid|made|took|taken|bought|sold|gave|given|shut|did|went|got|left|lost|ran|found|wrote|told|put|set|rang|woke|lit|threw)"
    - "^(?!get|keep|be |stay|need|i |we )\\w+( just| already| has| had)* ((?!need|want|wonder|feed|speed|bed|red|shed)\\w+ed|sent|paid|took|bought|sold|gave|wrote)(?! (is|are|would))"
    - "^(i'm|i am|we're|we are|(my|the) \\w+ (is|keeps)|_ (is|keeps)) (just |already |still )?(?!(look|try|call|hop|go|wonder|hav|feel|gett|runn|think|freez|crav|plann|head|leav|dy|starv|miss|com)ing)\\w+ing"
    - "^(i|we) (really )?(like|love|enjoy|used to)(?! (to|you|a|an|some))|^(i'll|i will|we'll|we will) [\\w' ]+ (myself|ourselves|later)$"
    - "^\\w+ing [\\w' ]+ (is|was) (a |an |so |too |very |really )?\\w+( idea)?$"
    - "^(yesterday|earlier|last \\w+|this morning) (i|we|you|he|she|they)"
    - "^(i|we|you) (usually|always|often|never|sometimes|normally|rarely|used to)"
    - "^(he|she|they|someone|somebody)('s|'re|'ll)?|^my \\w+ (will|always|usually|often|likes|is going to)"
    - "^(i|we) (was|were) (?!wondering|hoping|thinking|looking|calling)\\w+ing"
    - "^(the|my|our|_)( [\\w']+){0,4} (was|were|has been|have been|got|is already|are already)"
    - "^(the|my|our)( [\\w']+){0,4} (is|are)( still| now)? (on|off|open|_( \\w+)?$|(?!need)\\w+ed|set)"
  past_question:
    - "^(did|didn't|has|hasn't|had|was|wasn't|were|weren't)"
    - "^(have|haven't) (i|you|we|they)"
    - "^(who|why|when|where|what|what time|how|how \\w+) (did|didn't|was|were|has|have|had|would)"
    - "^who (just )?(\\w+ed|sent|paid|made|took|set|put|shut|left)"
  indirect_question: ["(know|wonder|wondering|check|see|tell me|remember|find out) (if|whether|who|why)(?! (you|i) (can|could|would))"]
  hypothetical_question:
    - "^(should|shall|must) i|^do (i|we) (need|have) to|^what (happens|would happen|will happen)|^what if"
    - "^(is it|would it be) (safe|bad|wise|a good idea|ok|okay|worth|expensive)|^do you (think|know how|ever|like)"
  open_question:
    - "^(who|when|where|what|which|why|how)('s)?(?! (about|not|don't you|do i|can i|do you|to))"
    - "^(is|isn't|are|aren't|am|does|doesn't|do (i|we|you))"
  instruction_question:
    - "^how (do i|can i|do you|to)"
request_cues: ["(can|could|would|will) you", "(can|could|may) (i|we)(?<!how can i)", please, "(i|we)('d| would) (like|love)", "(i|we) (really |just )?(need|want|wanna|have to|gotta)",
  "(is|would) it (be )?possible", is there (a|any) way, "am i able", "do you (know|remember) (where|what|when)", "do you mind|would you mind", "(are|were) you able", "if you (could|can|would)", so \w+, help me, "let's"]
overriding_speech_acts: [negation, cancellation, quotation, indirect_question]
antonyms:
  - ["on", "off"]
  - [up|raise|increase|higher|louder|brighter|brighten|warmer, down|lower|decrease|reduce|quieter|dimmer|darker|cooler]
  - [add|put|insert|include|append, "remove|delete|erase|clear|empty|drop|scratch|(take|cross|strike|get)( \\S+){0,3} (off|out)|get rid"]
  - [start|set|create|make|schedule|book|reserve|order|send|pay|transfer|buy|begin|play|call|remind|arrange,
    "cancel|stop|delete|remove|abort|undo|reverse|revoke|refund|return|pause|end|hang up|call off|get rid"]
  - [send|give|pay|lend, receive|request|collect|borrow]
  - [open|opened|opening, close|closed|closing|shut]
  - [extend|lengthen|prolong, shorten]
  - ['(check|log|sign|clock|zoom)( \w+)? in', '(check|log|sign|clock|zoom)( \w+)? out']
  - [bring|deliver|fetch|send, 'take( \S+){0,3} (away|back)']
  - [lock|locked|locking, unlock|unlocked|unlocking]
  - [enable|activate, disable|deactivate]
  - [mute, unmute]
  - [arm, disarm]
  - [freeze, unfreeze]
  - [block, unblock]
  - [connect, disconnect]
  - [subscribe, unsubscribe]
  - [install, uninstall]
  - [buy|purchase, sell]
  - [deposit, withdraw]
  - [accept|approve, decline|reject|deny]
  - [show, hide]
  - [next|forward, previous|backward|rewind]
request_frames: [can you _, could you please _, would you _ for me, i want to _, i'd like you to _, i need to _, _ please,
  hey _, okay so _, _ thanks, go ahead and _, yes hello _, would you mind _, let's _, is it possible to _, _ if you can]
answer_frames: ["it's _", the $ is _, my $ is _, _ please, and the $ would be _, yeah _]
synonyms: [[add, put, include, stick, write down, throw], [put, add, place], [turn, switch, put, flip],
  [switch, turn, flip], [set, make, put, change, adjust], [start, begin, run, launch], [stop, halt, end, quit],
  [play, put on, start, listen to], [call, ring, phone, dial], [send, give, forward], [show, display, give, bring up],
  [find, search for, look up, get], [get, fetch, bring, have], [make, prepare, get, fix], [book, reserve, arrange],
  [order, buy, get], [remove, delete, drop, take], [delete, remove, erase], [close, shut], [open, open up],
  [increase, raise, turn up], [decrease, lower, turn down], [check, see, look at], [tell, give, show],
  [change, update, modify], [create, make, set up], [move, shift, take, bring], [go, move, head],
  [navigate, drive, take me, get directions], [remind, tell, alert], [text, message], [search, look], [buy, get, purchase],
  [want, need, would like],
  [need, want], [to, onto, into, at], [in, for, at], [for, of, in], [my, the, our], [the, my, that], [a, another, the]]
placeholder_values:
  "": [bread, olive oil, the report, sarah, attic, blue moon, paper towels, doctor patel, madrid, garden, some apples,
    jazz, walk the dog, laptop, hallway, tomatoes, old town road, kevin, orange juice, batteries, buy a birthday present,
    studio, green tea, mexico city, printer, two bags of rice, bicycle, grandma, soap, porch]
  "dest|place|location|city|address|where|origin|town": [madrid, the museum, mexico city, elm avenue, work, denver,
    the nearest pharmacy, central park, the harbour, london]
  "area|room|floor": [attic, hallway, garden, dining room, porch, studio, basement, guest room]
  "contact|person|who|recipient|friend|user|caller": [sarah, kevin, grandma, doctor patel, james wu, my sister, omar]
  "song|track|music|artist|album|playlist|title|movie|film|show|book|podcast|media": [blue moon, old town road, adele,
    the beatles, morning classics, a night in paris, miles davis, summer hits, the lost kingdom]
  "message|text|note|task|remind|todo|body|content|subject|event": [walk the dog, buy a birthday present, dinner is ready,
    pay the rent, see you at the station, team meeting, water the plants, i am running late]
  "item|product|food|dish|ingredient|grocer": [bread, olive oil, paper towels, some apples, tomatoes, orange juice,
    batteries, green tea, two bags of rice, soap, pasta, chicken curry]
  "query|search|topic|question|term": [volcanoes, the french revolution, cheap laptops, black holes, how to make pasta]
background_sentences: ["yes", "no", yeah sure, no thank you, that's all, that is everything for now, goodbye, bye bye,
  you too, have a nice day, good morning, how are you doing, i'm fine, sounds good, that's right, all right then,
  one moment, hold on a second, let me think, i'm not sure, sorry what was that, can you hear me, oh i see, great,
  thanks a lot for the help, nothing else, that will be it, never mind, excuse me, of course, maybe, perfect,
  i appreciate it, who is this, what do you mean, that's funny, come here, look at that, i don't know, it doesn't matter,
  we went for a walk along the river, she has been reading that novel, the children are still asleep,
  he never talks about his childhood, my knee hurts when it bends, they are painting the fence,
  the match ended in a draw, this soup needs more salt, there is a spider on the ceiling, i had a strange dream,
  the election results surprised everyone, our neighbours bought a new tractor, water boils at a lower temperature here,
  why do cats purr, who invented the telescope, how far away is the moon, what does this word mean,
  where did you grow up, is a whale a mammal, which team won the cup, how do you tie a bow tie, what should i wear,
  tell me a story, draw a picture of a horse, explain how volcanoes form, feed the goldfish, pass me the scissors,
  sharpen the pencils, write a poem about autumn, translate this letter, find my glasses, wash the car,
  i want to learn the violin, i need a haircut, can you juggle, could you speak more slowly,
  i would like to meet your sister, help me with my homework, show me something interesting, let's go fishing]
