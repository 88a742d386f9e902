# Chinese
fillers: [嗯, 呃, 啊, 那个]
politeness_phrases: [请, 谢谢, 你好, 麻烦]
negations: [不, 不要, 别, 没, 没有, 不用, 无]
correction_markers: [不对, 不是, 我是说, 对不起, 抱歉, 等等]
retractions: [算了, 不用了, 当我没说, 取消吧]
conjunctions: [和, 然后, 还有, 并且, 接着]
minus_words: [负, 零下]
decimal_separator: "."
group_separators: [","]
sentence_end: 。
