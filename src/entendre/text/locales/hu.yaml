# Hungarian
half_readings: ["{} és fél"]
fillers: [öö, hm, izé]
politeness_phrases: [kérem, kérlek, légy szíves, köszönöm, szia]
negations: [nem, ne, soha, nélkül, sem, se, nincs, semmi]
correction_markers: [nem, bocsánat, bocs, vagyis, illetve, úgy értem, inkább, várj]
retractions: [felejtsd el, hagyd, mégse, mégsem, mindegy]
conjunctions: [és, és aztán, aztán, majd, és utána, utána]
minus_words: [mínusz]
decimal_separator: ","
group_separators: [" ", "."]
