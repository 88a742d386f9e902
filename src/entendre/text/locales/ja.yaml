# Japanese
fillers: [えーと, えっと, あの, あのー, えー, うーん]
politeness_phrases: [ください, お願いします, ありがとう, こんにちは]
negations: [いいえ, ない, ないで, ません, なし, 抜き]
correction_markers: [いや, じゃなくて, ごめん, すみません, 間違えた, 違う]
retractions: [やっぱりいい, やっぱりやめて, 今のなし, 取り消して]
conjunctions: [そして, それから, その後, あと]
minus_words: [マイナス]
decimal_separator: "."
group_separators: [","]
sentence_end: 。
