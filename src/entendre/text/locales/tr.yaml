# Turkish
fillers: [ıı, ee, hmm, şey]
politeness_phrases: [lütfen, teşekkürler, teşekkür ederim, merhaba]
negations: [hayır, değil, yok, asla, hiç, olmadan, istemiyorum, sakın]
correction_markers: [hayır, pardon, yani, daha doğrusu, özür dilerim, yok]
retractions: [boş ver, boşver, vazgeçtim, iptal et, unut gitsin]
conjunctions: [ve, ve sonra, sonra, ardından, bir de]
minus_words: [eksi]
decimal_separator: ","
group_separators: [".", " "]
lowercase_exceptions: {I: ı, İ: i}
