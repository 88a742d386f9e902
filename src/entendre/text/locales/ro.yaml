# Romanian
half_readings: ["{} și jumătate"]
fillers: [ăă, ăăă, hmm, păi]
politeness_phrases: [te rog, vă rog, mulțumesc, mersi, salut]
negations: [nu, fără, niciodată, nimic, nici, niciun, nicio]
correction_markers: [nu, scuze, pardon, adică, vreau să spun, de fapt, stai]
retractions: [las-o baltă, anulează asta, nu contează]
conjunctions: [și, și apoi, apoi, după aceea]
minus_words: [minus]
decimal_separator: ","
group_separators: [".", " "]
type_rules:  # CLDR has no ordinals for this language
  ordinal: ["{irregular_ordinal:whole}", "[al] {2..99:whole} (lea|ulea)", "a {11..99:whole} a"]
  irregular_ordinal: {"(primul|prima|întâi)": "1", "a doua": "2", "a treia": "3", "a patra": "4", "a cincea": "5",
    "a șasea": "6", "a șaptea": "7", "a opta": "8", "a noua": "9", "a zecea": "10"}
