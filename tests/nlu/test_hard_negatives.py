import pytest

from entendre.nlu.statistical.hard_negatives import UsageProfile

COMMANDS = {"en": "add _ to the list", "fr": "allume la _", "de": "schalte das licht ein", "es": "enciende la _"}


def find_cause(carriers, sentence, language):
    profile = UsageProfile.from_examples(carriers, language)
    return profile.find_opposite(sentence, language) or profile.find_foreign_speech_act(sentence, language)


@pytest.mark.parametrize(
    ("language", "hard_negatives", "requests"),
    [
        (
            "en",
            ["please do not add _", "have you added _", "mary added _", "take _ off the list", "cancel that"],
            ["why don't you add _", "don't forget to add _", "we finished it so can you add _", "we need _"],
        ),
        ("fr", ["n'allume pas la _", "as-tu allumé la _", "j'ai allumé la _", "éteins la _"], ["peux-tu allumer la _"]),
        ("de", ["schalte das licht nicht ein", "hast du es eingeschaltet", "licht aus"], ["mach bitte das licht an"]),
        ("es", ["no enciendas la _", "encendiste la _", "ya encendí la _", "apaga la _"], ["puedes prender la _"]),
    ],
)
def test_hard_negatives_are_told_from_requests(language, hard_negatives, requests):
    found = [own for own in hard_negatives + requests if find_cause([COMMANDS[language]], own, language)]
    assert found == hard_negatives


def test_intent_accepts_the_speech_acts_of_its_examples():
    assert find_cause(["replace my key"], "i dropped my key", "en")
    assert not find_cause(["replace my key", "i lost my key"], "i dropped my key", "en")
    assert not find_cause(["what is my balance"], "has my balance changed", "en")
    assert not find_cause(["stop the timer"], "cancel the timer", "en")
