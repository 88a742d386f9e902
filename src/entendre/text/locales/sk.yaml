# Slovak
half_readings: ["{} a pol"]
fillers: [ehm, hm, eee]
politeness_phrases: [prosím, ďakujem, vďaka, ahoj, dobrý deň]
negations: [nie, bez, nikdy, nič, nechcem, žiadny, žiadna, žiadne]
correction_markers: [nie, pardon, prepáč, prepáčte, vlastne, teda, počkaj]
retractions: [zabudni na to, zruš to, nechaj tak]
conjunctions: [a, a potom, potom, a tiež]
minus_words: [mínus]
decimal_separator: ","
group_separators: [" ", "."]
type_rules:  # CLDR has no ordinals for this language
  ordinal: ["({ordinal_unit:whole}|{ordinal_teen:whole}|{ordinal_ten:whole})", "{ordinal_ten:whole} {ordinal_unit:whole}"]
  ordinal_unit: {"prv(ý|á|é|ého|om|ú)": "1", "druh(ý|á|é|ého|om|ú)": "2", "tret(í|ia|ie|ieho|iu)": "3",
    "štvrt(ý|á|é|ého|om|ú)": "4", "piat(y|a|e|eho|om|u)": "5", "šiest(y|a|e|eho|om|u)": "6",
    "siedm(y|a|e|eho|om|u)": "7", "ôsm(y|a|e|eho|om|u)": "8", "deviat(y|a|e|eho|om|u)": "9"}
  ordinal_teen: {"desiat(y|a|e|eho|om|u)": "10", "jedenást(y|a|e|eho|om|u)": "11", "dvanást(y|a|e|eho|om|u)": "12",
    "trinást(y|a|e|eho|om|u)": "13", "štrnást(y|a|e|eho|om|u)": "14", "pätnást(y|a|e|eho|om|u)": "15",
    "šestnást(y|a|e|eho|om|u)": "16", "sedemnást(y|a|e|eho|om|u)": "17", "osemnást(y|a|e|eho|om|u)": "18",
    "devätnást(y|a|e|eho|om|u)": "19"}
  ordinal_ten: {"dvadsiat(y|a|e|eho|om|u)": "20", "tridsiat(y|a|e|eho|om|u)": "30",
    "štyridsiat(y|a|e|eho|om|u)": "40", "päťdesiat(y|a|e|eho|om|u)": "50", "šesťdesiat(y|a|e|eho|om|u)": "60",
    "sedemdesiat(y|a|e|eho|om|u)": "70", "osemdesiat(y|a|e|eho|om|u)": "80", "deväťdesiat(y|a|e|eho|om|u)": "90"}
