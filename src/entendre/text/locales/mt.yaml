# Maltese
half_readings: ["{} u nofs"]
fillers: [eħe, emm, hmm]
politeness_phrases: [jekk jogħġbok, grazzi, bonġu]
negations: [le, ma, mhux, qatt, mingħajr, bla, xejn]
correction_markers: [le, skużani, jiġifieri, irrid ngħid, anzi, stenna]
retractions: [insieha, ħalliha, ma jimpurtax]
conjunctions: [u, u mbagħad, imbagħad, u wkoll]
minus_words: [minus]
decimal_separator: "."
group_separators: [","]
type_rules:  # CLDR has no ordinals for this language
  ordinal: ["{irregular_ordinal:whole}", "(il|it|is|id|l) {11..99:whole}"]
  irregular_ordinal: {"[l] ewwel": "1", "[it] tieni": "2", "[it] tielet": "3", "[ir] raba'": "4", "[il] ħames": "5",
    "is sitt": "6", "[is] seba'": "7", "it tmien": "8", "[id] disa'": "9", "l għaxar": "10"}
