# Danish
half_readings: ["{} og en halv", "{} og et halvt"]
fillers: [øh, øhm, hmm]
politeness_phrases: [tak, hej, venligst, vær sød at]
negations: [nej, ikke, aldrig, uden, ingen, intet, ingenting]
correction_markers: [nej, undskyld, jeg mener, eller rettere, vent]
retractions: [glem det, annuller det, lige meget]
conjunctions: [og, og så, derefter, og derefter, bagefter]
minus_words: [minus]
decimal_separator: ","
group_separators: [".", " "]
