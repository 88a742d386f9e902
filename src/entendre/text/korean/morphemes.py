"""The little morphology that spelling gives away: closed classes of syllables, stems and endings."""

import re

# The readings of Chinese characters in common use. A syllable outside this set is native or a loan.
SINO_KOREAN = frozenset(
    "가각간갈감갑강개객갱거건걸검겁게격견결겸경계고곡곤골공과곽관괄광괘괴굉교구국군굴궁권궐궤귀규균귤극근금급긍기긴길끽"
    "나낙난날남납낭내냉녀년념녕노녹논농뇌뇨누능니닉다단달담답당대댁덕도독돈돌동두둔득등"
    "라락란람랑래랭략량려력련렬렴렵령례로록론롱뢰료룡루류륙륜률륭륵름릉리린림립"
    "마막만말망매맥맹면멸명몌모목몰몽묘무묵문물미민밀박반발방배백번벌범법벽변별병보복본봉부북분불붕비빈빙"
    "사삭산살삼삽상새색생서석선설섬섭성세소속손솔송쇄쇠수숙순술숭슬습승시식신실심십쌍씨"
    "아악안알암압앙애액앵야약양어억언엄업여역연열염엽영예오옥온옹와완왈왕왜외요욕용우욱운울웅원월위유육윤율융은을음읍응의"
    "이익인일임입잉자작잔잠잡장재쟁저적전절점접정제조족존졸종좌죄주죽준중즉즙증지직진질짐집징"
    "차착찬찰참창채책처척천철첨첩청체초촉촌총촬최추축춘출충췌취측층치칙친칠침칩칭쾌"
    "타탁탄탈탐탑탕태택토통퇴투특파판팔패팽편폄평폐포폭표품풍피필핍"
    "하학한할함합항해핵행향허헌험혁현혈혐협형혜호혹혼홀홍화확환활황회획횡효후훈훼휘휴흉흑흔흠흡흥희힐"
)

PARTICLES = "[이가은는을를의에와과도만로나랑씩쯤째뿐인일입였예요라다]|으로|부터|까지|보다|처럼|마다|밖에"
# The particles, endings and suffixes that start with a vowel. Anything else that does is a stem.
GRAMMATICAL = re.compile(
    "[이은을음읍의에엔으아았어었여였예오우운울움워웠애앤앨앴]|[인일임입]($|[니데가지까수듯을이은에])"
)
PASSIVE_SYLLABLES = frozenset("히힌힐힘힙혀혔")

VERB_ENDING = re.compile(
    r"(?:다가?|다[고는면]|고[도는서]?|지[도는만요]?|죠|게|겠.+|거[나든]|던|더[니라].*|도록|든지?|습.+)$"
)
NASAL_VERB_STEM = re.compile(r"(?:^[신안감검남담삼심참품]|껴안|끌어안|[넘숨뿜듬]|머금|살아남|일삼)$")
LIQUID_VERB_STEMS = frozenset("갈걸골굴길날달돌말몰물밀불살알열울일절졸질팔")  # those that look Sino-Korean
NOUNS_WITH_TWO_CODAS = frozenset("닭흙칡삵삶앎덟")
LETTER_NAMES = ("디귿", "지읒", "치읓", "키읔", "티읕", "피읖", "히읗")

# The future form -(으)ㄹ is spelt like the object particle and like many nouns, so it is known by its company.
FUTURE_ENDING = re.compile(r"걸$|밖에|세라|수록|지라도|지언정|진대|거[야예다라]|겁니|것")
BOUND_NOUN = re.compile(r"것|[거걸게겁]\b|거[야예다라]|겁니|듯|곳|(?:수|줄|데|바|적|지|법)[가는도를을에은이만밖]?\b")
COMMON_FUTURE_FORM = re.compile(r"(?:(?<![역분관])할|될|[^레]볼|^[갈올볼줄낼쓸]|[있없않같좋싶먹받찾]을|[만떠어]날)$")

SINO_KOREAN_SUFFIXES_IN_L = frozenset("란량력령례로론료류")
NATIVE_STEM_IN_I_OR_Y = re.compile(r"[잎잇읽잃잊]|이[불름웃마]|이야기|익[다고은는어었]|입[다고은는어었히]|여[름섯덟우]")
# Native nouns that take the linking ㅅ whenever they end a compound.
TENSED_NOUN = re.compile(r"값|빛|바[닥람]|줄기|자[리국]|가[루락]|덩[이어]|소리|조각|주머니|구멍")
