# Ukrainian
half_readings: ["{} з половиною"]
fillers: [е, ее, ем, хм, ну]
politeness_phrases: [будь ласка, дякую, привіт, добрий день]
negations: [не, ні, без, ніколи, нічого, немає]
correction_markers: [ні, вибач, вибачте, тобто, точніше, вірніше, ой, зачекай]
retractions: [забудь, забудьте, скасуй це, неважливо, не треба]
conjunctions: [і, й, та, а потім, і потім, потім, а також]
minus_words: [мінус]
decimal_separator: ","
group_separators: [" "]
