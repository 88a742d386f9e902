import pytest

import entendre
from entendre.build import build

DOMAIN = """
language: en
intents:
  Switch:
    data: [{sentences: ["turn {state} the {room} lamp"]}]
  Pay:
    data: [{sentences: ["pay {amount} euros to {person}"]}]
  Alarm:
    data: [{sentences: ["wake me at {hour} [{minute}]"]}]
  Order:
    data: [{sentences: ["bring a [{size}] {dish} [with {topping}] [with {sauce}]"]}]
  Announce:
    data: [{sentences: ["announce {message}"]}]
  Code:
    data: [{sentences: ["code {hour:first} {hour:second}"]}]
  Stop:
    data: [{sentences: [stop]}]
  Number:
    data: [{sentences: ["{round}"]}]
lists:
  state: {values: ["on", "off"]}
  room: {values: [garden, bedroom, porch]}
  person: {values: [ann, mom]}
  size: {values: [small, large]}
  dish: {values: [pizza, salad]}
  topping: {values: [olives, onions]}
  sauce: {values: [ketchup]}
  amount: {range: {from: 1, to: 100}}
  hour: {range: {from: 1, to: 12}}
  minute: {range: {from: 1, to: 59}}
  round: {values: [twenty, five]}
  message: {wildcard: true}
"""


@pytest.fixture(scope="session")
def household(tone_base, tmp_path_factory):
    directory = tmp_path_factory.mktemp("household")
    (directory / "domain.yaml").write_text(DOMAIN)
    build(directory / "domain.yaml", directory / "model", str(tone_base))
    return entendre.load(directory / "model")


@pytest.fixture(params=["typed", "spoken"])
def understand(request, household, say):
    """From a sentence to its result. Spoken, a comma is a pause of 0.4 s."""
    if request.param == "typed":
        return household.parse
    return lambda text: household.understand(say(text.replace(",", " " * 5)), 16_000)
