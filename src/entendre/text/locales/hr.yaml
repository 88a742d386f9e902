# Croatian
half_readings: ["{} i pol"]
fillers: [ee, hm, ovaj]
politeness_phrases: [molim, molim te, molim vas, hvala, bok]
negations: [ne, nemoj, nemojte, bez, nikad, nikada, nije, nisam, neću, ništa]
correction_markers: [ne, oprosti, oprostite, pardon, mislim, zapravo, odnosno, čekaj]
retractions: [zaboravi, zaboravite, poništi to, nema veze]
conjunctions: [i, i onda, zatim, a zatim, pa]
minus_words: [minus]
decimal_separator: ","
group_separators: [".", " "]
