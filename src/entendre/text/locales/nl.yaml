# Dutch
half_readings: ["{} en een half", "{}enhalf"]
fillers: [eh, uh, ehm]
politeness_phrases: [hallo, bedankt, alsjeblieft, alstublieft]
negations: [nee, niet, geen, zonder, nooit, niets, niks]
correction_markers: [sorry, nee, ik bedoel, pardon, of liever, wacht]
retractions: [laat maar, laat maar zitten, vergeet het, vergeet dat, annuleer dat, toch niet]
conjunctions: [en, en dan, daarna, en daarna, en ook]
minus_words: [min, minus]
decimal_separator: ","
group_separators: [".", " "]
symbols: {"%": procent, "°": graden, "&": en, "+": plus, "€": euro}
