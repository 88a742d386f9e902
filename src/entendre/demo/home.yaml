# A small domain in hassil's template language: (a|b) is a choice, [a] is optional, {list} is a slot, <rule> is reused.
language: en
intents:
  SwitchLights:
    data:
      - sentences:
          - "(turn|switch) {state} <lights>"
          - "(turn|switch) <lights> {state}"
  SetBrightness:
    data:
      - sentences:
          - "(set|dim) <lights> to {brightness} percent"
  StartTimer:
    data:
      - sentences:
          - "(set|start) a timer for {1..120:minutes} minute[s]"
  AddToList:
    data:
      - sentences:
          - "add {item} to (my|the) [shopping] list"
  Stop:
    data:
      - sentences:
          - "stop"
expansion_rules:
  lights: "[the] ({room} light[s]|light[s] in the {room})"
lists:
  state:
    values: [on, off]
  room:
    values:
      - kitchen
      - bedroom
      - in: "(living room|lounge)"
        out: living room
  brightness:
    range: {from: 0, to: 100}
  item:
    wildcard: true
