# Bulgarian
half_readings: ["{} и половина"]
fillers: [ъъ, ъм, хм, ами]
politeness_phrases: [моля, благодаря, здравей, здравейте]
negations: [не, недей, недейте, без, никога, няма, нищо]
correction_markers: [не, извинявай, извинете, тоест, искам да кажа, всъщност, чакай]
retractions: [забрави, забравете, отмени това, няма значение]
conjunctions: [и, и после, после, след това, и след това]
minus_words: [минус]
decimal_separator: ","
group_separators: [" "]
