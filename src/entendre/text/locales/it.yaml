# Italian
half_readings: ["{} e mezzo", "{} e mezza"]
fillers: [ehm, allora]
politeness_phrases: [ciao, grazie, per favore]
negations: [no, non, mai, senza, niente, nulla, nessun, nessuna, né]
correction_markers: [scusa, scusi, no, anzi, cioè, voglio dire, volevo dire, aspetta]
retractions: [lascia stare, lascia perdere, annulla tutto, non importa, come non detto]
conjunctions: [e, ed, e poi, poi, e anche, e dopo]
minus_words: [meno]
decimal_separator: ","
group_separators: [".", " "]
symbols: {"%": per cento, "°": gradi, "&": e, "+": più, "€": euro}
