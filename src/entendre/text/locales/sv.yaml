# Swedish
half_readings: ["{} och en halv", "{} och ett halvt"]
fillers: [eh, öh, öhm, hmm]
politeness_phrases: [tack, hej, snälla, är du snäll]
negations: [nej, inte, aldrig, utan, ingen, inget, inga, ingenting, ej]
correction_markers: [nej, förlåt, ursäkta, jag menar, eller rättare sagt, vänta]
retractions: [glöm det, strunt samma, strunta i det, avbryt det]
conjunctions: [och, och sedan, och sen, sedan, därefter]
minus_words: [minus]
decimal_separator: ","
group_separators: [" ", "."]
