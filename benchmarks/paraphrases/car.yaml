language: en
intents:
  Navigate:
    data: [{sentences: ["navigate to {destination}"]}]
  CallContact:
    data: [{sentences: ["call {contact}"]}]
  SetTemperature:
    data: [{sentences: ["set the temperature to {degrees} degrees"]}]
  OpenWindow:
    data: [{sentences: ["open the {window} window"]}]
  CloseWindow:
    data: [{sentences: ["close the {window} window"]}]
  PlayMusic:
    data: [{sentences: ["play [some] {genre} [music]"]}]
  VolumeUp:
    data: [{sentences: ["turn the volume up"]}]
  VolumeDown:
    data: [{sentences: ["turn the volume down"]}]
  GetFuelLevel:
    data: [{sentences: ["how much fuel is left"]}]
  LockDoors:
    data: [{sentences: ["lock the doors"]}]
lists:
  destination: {wildcard: true}
  contact: {values: [Alice, Bob, Priya, the office]}
  degrees: {range: {from: 16, to: 30}}
  window: {values: [left, right, rear]}
  genre: {values: [jazz, rock, classical, hip hop]}
