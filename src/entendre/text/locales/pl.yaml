# Polish
half_readings: ["{} i pół"]
fillers: [yyy, eee, hmm]
politeness_phrases: [proszę, dziękuję, dzięki, cześć, dzień dobry]
negations: [nie, bez, nigdy, nic, żaden, żadna, żadne, ani]
correction_markers: [nie, przepraszam, to znaczy, znaczy, właściwie, a raczej, czekaj]
retractions: [zapomnij, zapomnij o tym, anuluj to, nieważne]
conjunctions: [i, a potem, i potem, potem, następnie, oraz]
minus_words: [minus]
decimal_separator: ","
group_separators: [" ", "."]
type_rules:  # CLDR has no ordinals for this language
  ordinal: ["({ordinal_unit:whole}|{ordinal_teen:whole}|{ordinal_ten:whole})", "{ordinal_ten:whole} {ordinal_unit:whole}"]
  ordinal_unit: {"pierwsz(y|a|e|ego|ej|ym|ą)": "1", "drug(i|a|ie|iego|iej|im|ą)": "2",
    "trzec(i|ia|ie|iego|iej|im|ią)": "3", "czwart(y|a|e|ego|ej|ym|ą)": "4", "piąt(y|a|e|ego|ej|ym|ą)": "5",
    "szóst(y|a|e|ego|ej|ym|ą)": "6", "siódm(y|a|e|ego|ej|ym|ą)": "7", "ósm(y|a|e|ego|ej|ym|ą)": "8",
    "dziewiąt(y|a|e|ego|ej|ym|ą)": "9"}
  ordinal_teen: {"dziesiąt(y|a|e|ego|ej|ym|ą)": "10", "jedenast(y|a|e|ego|ej|ym|ą)": "11",
    "dwunast(y|a|e|ego|ej|ym|ą)": "12", "trzynast(y|a|e|ego|ej|ym|ą)": "13", "czternast(y|a|e|ego|ej|ym|ą)": "14",
    "piętnast(y|a|e|ego|ej|ym|ą)": "15", "szesnast(y|a|e|ego|ej|ym|ą)": "16", "siedemnast(y|a|e|ego|ej|ym|ą)": "17",
    "osiemnast(y|a|e|ego|ej|ym|ą)": "18", "dziewiętnast(y|a|e|ego|ej|ym|ą)": "19"}
  ordinal_ten: {"dwudziest(y|a|e|ego|ej|ym|ą)": "20", "trzydziest(y|a|e|ego|ej|ym|ą)": "30",
    "czterdziest(y|a|e|ego|ej|ym|ą)": "40", "pięćdziesiąt(y|a|e|ego|ej|ym|ą)": "50",
    "sześćdziesiąt(y|a|e|ego|ej|ym|ą)": "60", "siedemdziesiąt(y|a|e|ego|ej|ym|ą)": "70",
    "osiemdziesiąt(y|a|e|ego|ej|ym|ą)": "80", "dziewięćdziesiąt(y|a|e|ego|ej|ym|ą)": "90"}
