# Russian
half_readings: ["{} с половиной"]
fillers: [э, ээ, эм, хм, ну]
politeness_phrases: [пожалуйста, спасибо, привет, здравствуйте]
negations: [не, нет, без, никогда, ничего, нельзя, ни]
correction_markers: [нет, извини, извините, то есть, вернее, точнее, ой, подожди]
retractions: [забудь, забудьте, отмени это, неважно, не надо, отбой]
conjunctions: [и, и потом, а потом, потом, затем, а также]
minus_words: [минус]
decimal_separator: ","
group_separators: [" "]
