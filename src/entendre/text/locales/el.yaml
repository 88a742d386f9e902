# Greek
half_readings: ["{} και μισό"]
fillers: [εε, εμ, χμ]
politeness_phrases: [παρακαλώ, σε παρακαλώ, ευχαριστώ, γεια]
negations: [όχι, δεν, δε, μη, μην, χωρίς, ποτέ, τίποτα]
correction_markers: [όχι, συγγνώμη, εννοώ, δηλαδή, μάλλον, περίμενε]
retractions: [ξέχνα το, ξέχασέ το, ακύρωσέ το, άστο, άκυρο]
conjunctions: [και, και μετά, μετά, έπειτα, και επίσης]
minus_words: [μείον, πλην]
decimal_separator: ","
group_separators: [".", " "]
