"""Right and wrong hypotheses for real and synthetic speech, from which `fit_verification.py` learns."""

import random
from collections import Counter
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from entendre.audio import SAMPLE_RATE
from entendre.audio.augment import babble, clatter, rumble
from entendre.audio.noise import add_noise
from entendre.audio.read import read_audio
from entendre.automaton import MAIN, phrases
from entendre.corpus import read_rows
from entendre.nlu.evidence import collect_evidence
from entendre.nlu.paths import read_hypothesis
from entendre.synthesis import synthesise
from entendre.text.normalise import normalise_text, spoken_tokens
from entendre.text.tags import CLOSE, SemanticTag, parse_tagged

SLOT = SemanticTag("open", "slot")
# Sentences in which one word changes the command. Each variant is spoken, and tried under each of the others.
MINIMAL_PAIRS = """\
open the front/back/side door|turn the heating up/on/off/down|lock/unlock the garage|call/tell dad/dan/pat
move it to/by thirty/thirteen/forty degrees|set the oven to/for fifty/fifteen/sixty|play the last/next/first song
switch on the hall/wall/small lamp|ring jim/tim/kim now|start/stop the washer/dryer|go to floor/four/door two/ten
make it warmer/colder/louder|is/set the fan on/off|add rice/ice/spice to the list|wake me at/in nine/five/one
heat the dining/living/sitting room|show/close the map/app/mail|book/cancel a table/cable for six/three
increase/decrease the speed|drive north/south/forth|tea with/without lemon/melon"""

# Sentences that name a drink and order none.
MENTIONS = """\
my brother hates a latte|that mocha was too sweet|who took the small cappuccino|I spilled an espresso
we ran out of drip coffee|never make me a latte|how hot is a large mocha|he wants an iced coffee with cream
I had a double shot espresso|why would I get a cappuccino|this latte has no sugar|clean the espresso machine
did you brew a light roast coffee|she gave me a medium latte|I can make a mocha at home|they sell coffee with soy milk
is the coffee ready|stop the cappuccino|I used to like a small espresso|what goes into an iced coffee"""

# Orders for something that the domain lacks.
OTHER_ORDERS = """\
get me a towel|I want a muffin|can I have a pancake|give me a lemon|may I have a ticket|I'd like a hot toddy
make me a sandwich|brew a green tea|can I get a taxi|I want a milkshake|give me a small cookie|I'd like a macchiato"""


class Trial(NamedTuple):
    source: str
    is_right: bool
    evidence: list


def make_noise(speech, rng):
    length = 12 * SAMPLE_RATE
    noises = rumble(length, rng), clatter(length, rng), babble(speech, length, rng)
    return sum(noise / (noise.std() + 1e-9) * rng.uniform(0.1, 1) for noise in noises)


def collect_order_trials(model, rows, snrs_db, babble_speech, source="orders", reduces_lists=True):
    """Each order under the model's domain, and under that domain without each of the order's values."""
    rng, lists = np.random.default_rng(0), {}
    for row in rows:
        for slot in row.slots:
            lists.setdefault(slot.name, set()).add(slot.value)
    for row in rows:
        clip, expected = read_audio(row.audio), {(slot.name, slot.value) for slot in row.slots}
        for snr_db in snrs_db:
            samples = clip if snr_db is None else add_noise(clip, make_noise(babble_speech, rng), snr_db, rng)
            output = model.encode(samples)
            reduced = [{name: sorted(lists[name] - {value})} for name, value in sorted(expected)]
            for replacement in (None, *reduced) if reduces_lists else (None,):
                interpretation = model.customised(lists=replacement, threshold=0).pipeline.interpret(output)
                if interpretation.hypothesis:
                    is_right = {(slot.name, slot.value) for slot in interpretation.result.slots} == expected
                    evidence = collect_evidence(interpretation.hypothesis, output, "en")
                    yield Trial(f"{source}, {'noise' if snr_db else 'clean'}", is_right, evidence)


def collect_out_of_domain_trials(model, source, clips):
    for samples in clips:
        output = model.encode(samples)
        if hypothesis := model.pipeline.interpret(output).hypothesis:
            yield Trial(source, False, collect_evidence(hypothesis, output, "en"))


def synthesise_twice(sentences):
    return synthesise(sentences.replace("\n", "|").split("|") * 2, "en")


def collect_sentence_trials(model, source, sentences, vocabulary):
    """Each (tokens, samples) under its own transcript, and under transcripts that differ from it in one word."""
    rng = random.Random(0)
    for tokens, samples in sentences:
        yield from collect_trials(
            model, source, samples, tokens, [change_word(tokens, vocabulary, rng) for _ in range(3)]
        )


def collect_minimal_pair_trials(model):
    groups = [[text.split("/") for text in line.split()] for line in MINIMAL_PAIRS.replace("\n", "|").split("|")]
    sentences = [(list(words), group) for group in groups for words in product(*group)]
    clips = synthesise((" ".join(words) for words, _ in sentences), "en")
    for (words, group), samples in zip(sentences, clips, strict=True):
        variants = (list(own) for own in product(*group) if sum(map(str.__ne__, own, words)) == 1)
        yield from collect_trials(model, "minimal pairs", samples, words, variants)


def collect_answer_trials(model, source, clips, vocabulary):
    """Each short (text, samples) under a list that holds its text, and under two that do not.

    The best of many wrong entries fits far better than a random one.
    """
    rng = random.Random(0)
    for text, samples in clips:
        output = model.encode(samples)
        others = [entry for entry in vocabulary if entry != text]
        for entries in ([text, *others], *(rng.sample(others, len(others) // 2) for _ in range(2))):
            decoder = model.decoder.with_nonterminal(
                [MAIN], phrases(MAIN, [[SLOT, *own.split(), CLOSE] for own in entries])
            )
            for path in decoder.find_paths(output.log_probs) if output.transcript else ():
                hypothesis = read_hypothesis(decoder, path, output.log_probs)
                yield Trial(source, hypothesis.text == text, collect_evidence(hypothesis, output, "en"))


def read_short_turns(manifest, count):
    rows = {row.text: row for row in read_rows(manifest) if 0 < len(row.text.split()) <= 3}
    sample = random.Random(0).sample(list(rows.values()), count)
    return [(" ".join(normalise_text(row.text, "en")), read_audio(row.audio, row.start, row.stop)) for row in sample]


def collect_trials(model, source, samples, transcript, wrong_transcripts):
    output = model.encode(samples)
    for tokens in (transcript, *(own for own in wrong_transcripts if own != transcript)):
        decoder = model.decoder.with_nonterminal([MAIN], phrases(MAIN, [tokens]))
        for path in decoder.find_paths(output.log_probs):
            hypothesis = read_hypothesis(decoder, path, output.log_probs)
            yield Trial(source, tokens is transcript, collect_evidence(hypothesis, output, "en"))


def change_word(tokens, vocabulary, rng):
    """Delete a word, insert one, or substitute one that is similar or random."""
    indices = [index for index, token in enumerate(tokens) if isinstance(token, str)]
    index, kind = rng.choice(indices), rng.choice(["delete", "insert", "similar", "similar", "random", "random"])
    word = tokens[index]
    if kind == "delete" and len(indices) > 1 and word not in ("a", "an", "the"):
        replacement = []
    elif kind == "insert":
        replacement = [rng.choice(vocabulary[:300]), word]
    elif kind == "similar":
        nearest = process.extract(word, vocabulary, scorer=Levenshtein.normalized_similarity, limit=8)
        stem = word.removesuffix("s").replace("'", "")  # an inflection or a homophone is no other command
        others = [other for other, _, _ in nearest if other.removesuffix("s").replace("'", "") != stem]
        replacement = [rng.choice(others)]
    else:
        replacement = [rng.choice(vocabulary)]
    return [*tokens[:index], *replacement, *tokens[index + 1 :]]


def read_transcribed(manifest, count, max_words=10):
    """Short real utterances. Their longer words count as slots."""
    rows = [row for row in read_rows(manifest) if 0 < len(row.text.split()) <= max_words]
    for row in random.Random(0).sample(rows, min(count, len(rows))):
        words = normalise_text(row.text, "en")
        slots = ([SLOT, word, CLOSE] if len(word) > 4 else [word] for word in words)
        yield [token for tokens in slots for token in tokens], read_audio(row.audio, row.start, row.stop)


def synthesise_requests(examples_file, count):
    """Synthetic speech of typed requests, whose slots hold names that a recogniser cannot spell."""
    lines = random.Random(0).sample(examples_file.read_text(encoding="utf-8").splitlines(), 4 * count)
    tagged = (spoken_tokens(parse_tagged(line.split("\t")[1]), "en") for line in lines)
    short = (tokens for tokens in tagged if sum(isinstance(token, str) for token in tokens) <= 9)
    sentences = list(islice(short, count))
    texts = [" ".join(token for token in tokens if isinstance(token, str)) for tokens in sentences]
    return zip(sentences, synthesise(texts, "en"), strict=True)


def read_vocabulary(text_files):
    """Words, the most frequent first."""
    lines = (line.split("\t")[-1] for path in text_files for line in path.read_text(encoding="utf-8").splitlines())
    counts = Counter(word for line in lines for word in line.lower().split() if word.isalpha() and word.isascii())
    return [word for word, _ in counts.most_common(2500)]
