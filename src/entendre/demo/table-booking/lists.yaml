language: en
lists:
  guests: {range: {from: 1, to: 20}}
  day: {values: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]}
  time: {builtin: time}
  phone: {builtin: digits, length: 7}
