# Estonian
half_readings: ["{} ja pool"]
fillers: [ee, mm, noh]
politeness_phrases: [palun, aitäh, tänan, tere]
negations: [ei, ära, ärge, mitte, ilma, pole]
correction_markers: [ei, vabandust, tähendab, tegelikult, õigemini, oota]
retractions: [unusta ära, unusta see, tühista see, las olla]
conjunctions: [ja, ja siis, siis, ning, seejärel]
minus_words: [miinus]
decimal_separator: ","
group_separators: [" "]
type_rules:  # CLDR has no ordinals for this language
  ordinal: ["({ordinal_unit:whole}|{ordinal_teen:whole}|{ordinal_ten:whole})", "{genitive_ten:whole} {ordinal_unit:whole}"]
  ordinal_unit: {"esimene": "1", "teine": "2", "kolmas": "3", "neljas": "4", "viies": "5", "kuues": "6",
    "seitsmes": "7", "kaheksas": "8", "üheksas": "9"}
  ordinal_teen: {"kümnes": "10", "üheteistkümnes": "11", "kaheteistkümnes": "12", "kolmeteistkümnes": "13",
    "neljateistkümnes": "14", "viieteistkümnes": "15", "kuueteistkümnes": "16", "seitsmeteistkümnes": "17",
    "kaheksateistkümnes": "18", "üheksateistkümnes": "19"}
  ordinal_ten: {"kahekümnes": "20", "kolmekümnes": "30", "neljakümnes": "40", "viiekümnes": "50", "kuuekümnes": "60",
    "seitsmekümnes": "70", "kaheksakümnes": "80", "üheksakümnes": "90"}
  genitive_ten: {"kahekümne": "20", "kolmekümne": "30", "neljakümne": "40", "viiekümne": "50", "kuuekümne": "60",
    "seitsmekümne": "70", "kaheksakümne": "80", "üheksakümne": "90"}
