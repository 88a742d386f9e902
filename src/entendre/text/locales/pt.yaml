# Portuguese
half_readings: ["{} e meio", "{} e meia"]
fillers: [hum]
politeness_phrases: [olá, obrigado, obrigada, por favor]
negations: [não, nunca, sem, nada, nem, nenhum, nenhuma, jamais]
correction_markers: [desculpa, desculpe, não, quer dizer, quero dizer, aliás, ou melhor, digo, espera]
retractions: [esquece, esqueça, esquece isso, cancela isso, deixa pra lá, deixa estar]
conjunctions: [e, e depois, depois, e também, em seguida]
minus_words: [menos]
decimal_separator: ","
group_separators: [".", " "]
symbols: {"%": por cento, "°": graus, "&": e, "+": mais, "€": euros}
