# Czech
half_readings: ["{} a půl"]
fillers: [ehm, hm, eee]
politeness_phrases: [prosím, děkuji, díky, ahoj, dobrý den]
negations: [ne, bez, nikdy, nic, není, nechci, žádný, žádná, žádné]
correction_markers: [ne, pardon, promiň, promiňte, vlastně, teda, chci říct, počkej]
retractions: [zapomeň na to, zruš to, nech to být, to nic]
conjunctions: [a, a pak, pak, potom, a potom, a také]
minus_words: [minus, mínus]
decimal_separator: ","
group_separators: [" ", "."]
type_rules:  # CLDR has no ordinals for this language
  ordinal: ["({ordinal_unit:whole}|{ordinal_teen:whole}|{ordinal_ten:whole})", "{ordinal_ten:whole} {ordinal_unit:whole}"]
  ordinal_unit: {"první[ho|m]": "1", "druh(ý|á|é|ého|ém|ou)": "2", "třetí[ho|m]": "3", "čtvrt(ý|á|é|ého|ém|ou)": "4",
    "pát(ý|á|é|ého|ém|ou)": "5", "šest(ý|á|é|ého|ém|ou)": "6", "sedm(ý|á|é|ého|ém|ou)": "7",
    "osm(ý|á|é|ého|ém|ou)": "8", "devát(ý|á|é|ého|ém|ou)": "9"}
  ordinal_teen: {"desát(ý|á|é|ého|ém|ou)": "10", "jedenáct(ý|á|é|ého|ém|ou)": "11", "dvanáct(ý|á|é|ého|ém|ou)": "12",
    "třináct(ý|á|é|ého|ém|ou)": "13", "čtrnáct(ý|á|é|ého|ém|ou)": "14", "patnáct(ý|á|é|ého|ém|ou)": "15",
    "šestnáct(ý|á|é|ého|ém|ou)": "16", "sedmnáct(ý|á|é|ého|ém|ou)": "17", "osmnáct(ý|á|é|ého|ém|ou)": "18",
    "devatenáct(ý|á|é|ého|ém|ou)": "19"}
  ordinal_ten: {"dvacát(ý|á|é|ého|ém|ou)": "20", "třicát(ý|á|é|ého|ém|ou)": "30", "čtyřicát(ý|á|é|ého|ém|ou)": "40",
    "padesát(ý|á|é|ého|ém|ou)": "50", "šedesát(ý|á|é|ého|ém|ou)": "60", "sedmdesát(ý|á|é|ého|ém|ou)": "70",
    "osmdesát(ý|á|é|ého|ém|ou)": "80", "devadesát(ý|á|é|ého|ém|ou)": "90"}
