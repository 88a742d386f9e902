# Arabic
fillers: [آه, امم, يعني]
politeness_phrases: [من فضلك, لو سمحت, شكرا, مرحبا, رجاء]
negations: [لا, لم, لن, ليس, بدون, دون, أبدا, مش]
correction_markers: [لا, عفوا, آسف, أقصد, أعني, بل]
retractions: [انس الأمر, ألغ ذلك, لا يهم]
conjunctions: [و, ثم, وبعد ذلك, بعد ذلك, وأيضا]
minus_words: [سالب, ناقص]
decimal_separator: "."
group_separators: [",", "٬"]
