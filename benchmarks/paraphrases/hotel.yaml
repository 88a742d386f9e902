language: en
intents:
  OrderFood:
    data: [{sentences: ["(order|bring me) [a|some] {dish}"]}]
  RequestSupplies:
    data: [{sentences: ["send {1..6:count} {supply} to my room"]}]
  SetWakeUpCall:
    data: [{sentences: ["set a wake up call for {time}"]}]
  BookTaxi:
    data: [{sentences: ["book a taxi to {destination}"]}]
  CleanRoom:
    data: [{sentences: ["clean my room"]}]
  ExtendStay:
    data: [{sentences: ["extend my stay by {1..14:nights} night[s]"]}]
  GetWifiPassword:
    data: [{sentences: ["what is the wifi password"]}]
  OpenCurtains:
    data: [{sentences: ["open the curtains"]}]
  CloseCurtains:
    data: [{sentences: ["close the curtains"]}]
  CheckOut:
    data: [{sentences: ["check me out"]}]
lists:
  dish: {values: [club sandwich, tomato soup, omelette, salad, pancakes]}
  supply: {values: [towels, pillows, blankets, hangers]}
  time: {builtin: time}
  destination: {wildcard: true}
