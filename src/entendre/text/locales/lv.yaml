# Latvian
half_readings: ["{} ar pusi"]
fillers: [ēē, em, hmm]
politeness_phrases: [lūdzu, paldies, sveiki, labdien]
negations: [nē, ne, bez, nekad, nav, nevajag, neko]
correction_markers: [nē, atvaino, atvainojiet, tas ir, pareizāk, pagaidi]
retractions: [aizmirsti, atcel to, nav svarīgi]
conjunctions: [un, un tad, tad, pēc tam, un pēc tam]
minus_words: [mīnus]
decimal_separator: ","
group_separators: [" "]
type_rules:  # CLDR has no ordinals for this language
  ordinal: ["({ordinal_unit:whole}|{ordinal_teen:whole}|{ordinal_ten:whole})", "<cardinal_ten> {ordinal_unit:whole}"]
  ordinal_unit: {"pirm(ais|ā|o|ajā)": "1", "otr(ais|ā|o|ajā)": "2", "treš(ais|ā|o|ajā)": "3",
    "ceturt(ais|ā|o|ajā)": "4", "piekt(ais|ā|o|ajā)": "5", "sest(ais|ā|o|ajā)": "6", "septīt(ais|ā|o|ajā)": "7",
    "astot(ais|ā|o|ajā)": "8", "devīt(ais|ā|o|ajā)": "9"}
  ordinal_teen: {"desmit(ais|ā|o|ajā)": "10", "vienpadsmit(ais|ā|o|ajā)": "11", "divpadsmit(ais|ā|o|ajā)": "12",
    "trīspadsmit(ais|ā|o|ajā)": "13", "četrpadsmit(ais|ā|o|ajā)": "14", "piecpadsmit(ais|ā|o|ajā)": "15",
    "sešpadsmit(ais|ā|o|ajā)": "16", "septiņpadsmit(ais|ā|o|ajā)": "17", "astoņpadsmit(ais|ā|o|ajā)": "18",
    "deviņpadsmit(ais|ā|o|ajā)": "19"}
  ordinal_ten: {"divdesmit(ais|ā|o|ajā)": "20", "trīsdesmit(ais|ā|o|ajā)": "30", "četrdesmit(ais|ā|o|ajā)": "40",
    "piecdesmit(ais|ā|o|ajā)": "50", "sešdesmit(ais|ā|o|ajā)": "60", "septiņdesmit(ais|ā|o|ajā)": "70",
    "astoņdesmit(ais|ā|o|ajā)": "80", "deviņdesmit(ais|ā|o|ajā)": "90"}
