# Slovenian
half_readings: ["{} in pol"]
fillers: [eee, em, hm]
politeness_phrases: [prosim, hvala, živjo, dober dan]
negations: [ne, brez, nikoli, ni, nočem, nikar]
correction_markers: [ne, oprosti, oprostite, mislim, pravzaprav, oziroma, počakaj]
retractions: [pozabi, prekliči to, ni važno]
conjunctions: [in, in potem, potem, nato, in nato, ter]
minus_words: [minus]
decimal_separator: ","
group_separators: [".", " "]
type_rules:  # CLDR has no ordinals for this language
  ordinal: ["({ordinal_unit:whole}|{ordinal_teen:whole}|{ordinal_ten:whole})", "{1..9:whole} in {ordinal_ten:whole}"]
  ordinal_unit: {"prv(i|a|o|ega|em)": "1", "drug(i|a|o|ega|em)": "2", "tretj(i|a|e|o|ega|em)": "3",
    "četrt(i|a|o|ega|em)": "4", "pet(i|a|o|ega|em)": "5", "šest(i|a|o|ega|em)": "6", "sedm(i|a|o|ega|em)": "7",
    "osm(i|a|o|ega|em)": "8", "devet(i|a|o|ega|em)": "9"}
  ordinal_teen: {"deset(i|a|o|ega|em)": "10", "enajst(i|a|o|ega|em)": "11", "dvanajst(i|a|o|ega|em)": "12",
    "trinajst(i|a|o|ega|em)": "13", "štirinajst(i|a|o|ega|em)": "14", "petnajst(i|a|o|ega|em)": "15",
    "šestnajst(i|a|o|ega|em)": "16", "sedemnajst(i|a|o|ega|em)": "17", "osemnajst(i|a|o|ega|em)": "18",
    "devetnajst(i|a|o|ega|em)": "19"}
  ordinal_ten: {"dvajset(i|a|o|ega|em)": "20", "trideset(i|a|o|ega|em)": "30", "štirideset(i|a|o|ega|em)": "40",
    "petdeset(i|a|o|ega|em)": "50", "šestdeset(i|a|o|ega|em)": "60", "sedemdeset(i|a|o|ega|em)": "70",
    "osemdeset(i|a|o|ega|em)": "80", "devetdeset(i|a|o|ega|em)": "90"}
