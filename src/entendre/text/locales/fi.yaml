# Finnish
half_readings: ["{} ja puoli"]
fillers: [öö, ää, hmm, tota]
politeness_phrases: [kiitos, hei, moi, ole hyvä]
negations: [ei, älä, älkää, en, et, emme, ette, eivät, ilman]
correction_markers: [ei, eiku, anteeksi, siis, tarkoitan, tai siis, odota]
retractions: [unohda, unohda se, peru se, antaa olla]
conjunctions: [ja, ja sitten, sitten, sekä, sen jälkeen]
minus_words: [miinus]
decimal_separator: ","
group_separators: [" "]
