# The seven chains of Caubrière et al. (2019), tables 2 and 3. The corpora are licensed, so bring your own copies:
# docs/recipes.md says how to make the manifests, in a folder named data beside this file.
language: fr
base: deepspeech2  # or a pretrained encoder, such as openai/whisper-small, which can stand for the ASR stage
order: 5
text: data/newspapers.txt
seeds: [0, 1, 2]
test: data/media-test.jsonl
conventions: default  # media-espnet compares normalised values

# The paper gives no schedule. These numbers of epochs are a starting point.
stages:
  ASR:
    optional: true
    words_only: true
    train:
      - data/epac.jsonl
      - data/ester2.jsonl
      - data/etape.jsonl
      - data/quaero.jsonl
      - data/repere.jsonl
      - data/media-train.jsonl
      - data/portmedia-train.jsonl
      - data/decoda.jsonl
    epochs: 20
  NER:  # eight types of entity: as annotated in ETAPE and QUAERO, and from the text tagger in the others
    optional: true
    train: [data/etape.jsonl, data/quaero.jsonl, data/epac.jsonl, data/ester2.jsonl, data/repere.jsonl]
    epochs: 10
  PM+M:
    train: [data/portmedia-train.jsonl, data/media-train.jsonl]
    dev: data/media-dev.jsonl
    epochs: 30
  M:
    train: data/media-train.jsonl
    dev: data/media-dev.jsonl
    epochs: 30

chains:  # a * trains the stage in star mode
  - [M]
  - [ASR, M]
  - [ASR, NER, M]
  - [ASR, PM+M, M]
  - [ASR, NER, PM+M, M]
  - [ASR, NER, PM+M, M*]
  - [ASR, NER, PM+M*, M*]
