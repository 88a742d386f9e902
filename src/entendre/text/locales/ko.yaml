# Korean
fillers: [음, 어, 저기]
politeness_phrases: [좀]
negations: [안, 말고, 마, 마세요, 못, 아니, 아니요, 않아, 않아요, 말아, 말아요, 없이]
correction_markers: [아니, 아니요, 아니다, 아니고, 그게 아니라, 미안, 죄송합니다, 잠깐만]
retractions: [취소해, 취소해 줘, 됐어, 됐어요, 신경 쓰지 마, 없던 걸로 해]
conjunctions: [그리고, 그리고 나서, 그다음에, 그 다음에, 또]
minus_words: [마이너스, 영하]
decimal_separator: "."
group_separators: [","]
currencies:
  KRW: {symbols: [₩], units: [원, 원]}
  USD: {symbols: [$], units: [달러, 달러, 불], subunits: [센트, 센트]}
  EUR: {symbols: [€], units: [유로, 유로], subunits: [센트, 센트]}
  GBP: {symbols: [£], units: [파운드, 파운드], subunits: [펜스, 펜스]}
  JPY: {symbols: [¥], units: [엔, 엔]}
  CNY: {units: [위안, 위안]}
money_readings: ["{units} {unit} {subunits} {subunit}"]
date_order: ymd
date_readings: ["{year}년 {month}월 {day}일"]
rewrite_rules:
  '(?P<hour>\d\d?):00': ["{hour}시"]
  '(?P<hour>\d\d?):(?P<minute>\d\d)': ["{hour}시 {minute}분"]
type_rules:
  unsigned_number: ["{1..999999:whole} {half:fraction}"]
  half: {반: "0.5"}

  digit_group_1: {"(공|빵)": "0"}
  letter: {에이: A, 비: B, "(씨|시)": C, 디: D, 에프: F, "(지|쥐)": G, 에이치: H, 아이: I, 제이: J, 케이: K, 엘: L, 엠: M,
    엔: "N", 피: P, 큐: Q, 알: R, 에스: S, 티: T, 유: U, 브이: V, 더블유: W, 엑스: X, 와이: "Y", "(제트|제드)": Z}

  time: ["[{day_period:period}] {0..99:hour} 시 [<minute>] [에]", "{named_hour:hour} [에]"]
  minute: ["{0..99:minute} 분", "{half_hour:after}", "{1..29:before} 분 전", 정각]
  half_hour: {반: "30"}
  named_hour: {정오: "12", 자정: "0"}
  day_period: {"(오전|새벽)": "0", 아침: "1", "(낮|점심)": "9", 오후: "12", 저녁: "13", 밤: "18"}

  date:
    - "{relative_day:days}"
    - "[{relative_period:calendar_week} 주] {weekday:weekday} [에]"
    - "[[<year>] {month:month}|{relative_period:months} 달] {1..39:day} 일 [{weekday:weekday}] [에]"
    - "({1..999:days} 일|{native_days:days}|{1..99:weeks} (주|주일)) (후|뒤|{ago:direction}) [에]"
  year: ["{1900..2199:year} 년", "{relative_year:years}"]
  relative_day: {오늘: "0", 내일: "1", "[내일] 모레": "2", 글피: "3", 어제: "-1", "(그제|그저께)": "-2"}
  weekday: {월요일: "1", 화요일: "2", 수요일: "3", 목요일: "4", 금요일: "5", 토요일: "6", 일요일: "7"}
  month: {일월: "1", 이월: "2", 삼월: "3", 사월: "4", 오월: "5", "(유월|육월)": "6", 칠월: "7", 팔월: "8", 구월: "9",
    "(시월|십월)": "10", 십일월: "11", 십이월: "12"}
  relative_period: {이번: "0", 다음: "1", 다다음: "2", "(지난|저번)": "-1"}
  relative_year: {올해: "0", 내년: "1", 작년: "-1"}
  native_days: {하루: "1", 이틀: "2", 사흘: "3", 나흘: "4", 닷새: "5", 열흘: "10", 보름: "15"}
  ago: {전: "-1"}

  duration: ["<duration_part> [<duration_part>] [<duration_part>] [동안]", "<duration_part> {half:extra} [동안]"]
  duration_part: ["({quantity:count}|{half:count}) {time_unit:unit}", "{native_days:count} {implicit_day:unit}"]
  quantity: ["{0..99999:whole} [{decimals:fraction}]"]
  time_unit: {초: "1", 분: "60", 시간: "3600", 일: "86400", "(주|주일)": "604800"}
  implicit_day: {"[간]": "86400"}

  money:
    - "[{minus:sign}] {unsigned_number:units} {currency:currency} [{1..99:subunits} {subunit:subunit_currency}]"
    - "[{minus:sign}] {1..999:subunits} {subunit:subunit_currency}"
transcript_formats:
  "{10..999999999999:amount} 원": "{amount:amount}원"
  "{1..24:hour} 시 {1..59:minute} 분": "{hour}시 {minute}분"
  "{month:month} {1..31:day} 일": "{month}월 {day}일"
