# Lithuanian
half_readings: ["{} su puse"]
fillers: [ėė, em, hmm]
politeness_phrases: [prašau, prašom, ačiū, labas, sveiki]
negations: [ne, be, niekada, nėra, nereikia, nieko]
correction_markers: [ne, atsiprašau, tai yra, tiksliau, turiu omenyje, palauk]
retractions: [pamiršk, pamiršk tai, atšauk tai, nesvarbu]
conjunctions: [ir, ir tada, tada, paskui, po to]
minus_words: [minus]
decimal_separator: ","
group_separators: [" ", "."]
type_rules:  # CLDR has no ordinals for this language
  ordinal: ["({ordinal_unit:whole}|{ordinal_teen:whole}|{ordinal_ten:whole})", "<cardinal_ten> {ordinal_unit:whole}"]
  ordinal_unit: {"pirm(as|a|asis|oji|ą)": "1", "antr(as|a|asis|oji|ą)": "2", "treči(as|a|asis|oji|ą)": "3",
    "ketvirt(as|a|asis|oji|ą)": "4", "penkt(as|a|asis|oji|ą)": "5", "šešt(as|a|asis|oji|ą)": "6",
    "septint(as|a|asis|oji|ą)": "7", "aštunt(as|a|asis|oji|ą)": "8", "devint(as|a|asis|oji|ą)": "9"}
  ordinal_teen: {"dešimt(as|a|asis|oji|ą)": "10", "vienuolikt(as|a|asis|oji|ą)": "11",
    "dvylikt(as|a|asis|oji|ą)": "12", "trylikt(as|a|asis|oji|ą)": "13", "keturiolikt(as|a|asis|oji|ą)": "14",
    "penkiolikt(as|a|asis|oji|ą)": "15", "šešiolikt(as|a|asis|oji|ą)": "16", "septyniolikt(as|a|asis|oji|ą)": "17",
    "aštuoniolikt(as|a|asis|oji|ą)": "18", "devyniolikt(as|a|asis|oji|ą)": "19"}
  ordinal_ten: {"dvidešimt(as|a|asis|oji|ą)": "20", "trisdešimt(as|a|asis|oji|ą)": "30",
    "keturiasdešimt(as|a|asis|oji|ą)": "40", "penkiasdešimt(as|a|asis|oji|ą)": "50",
    "šešiasdešimt(as|a|asis|oji|ą)": "60", "septyniasdešimt(as|a|asis|oji|ą)": "70",
    "aštuoniasdešimt(as|a|asis|oji|ą)": "80", "devyniasdešimt(as|a|asis|oji|ą)": "90"}
