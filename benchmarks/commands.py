"""A coffee model, built or distilled: accuracy, noise, rejection, confidence and speed, on the dev splits.

    python benchmarks/commands.py DATA MODEL [PART]...

`speed` needs an idle machine.
"""

import argparse
import random
import statistics
from pathlib import Path

import numpy as np
from common import ENTENDRE, is_right, measure, rate, timed

import entendre
from entendre.audio.noise import LADDER_DB, add_noise
from entendre.audio.read import read_audio
from entendre.corpus import read_rows
from entendre.scoring.intervals import wilson
from entendre.synthesis import piper_voices, synthesise

# None of these was used to fit the rejection rule.
NEAR_MISSES = """\
cancel that mocha|how much does a small latte cost|I already have a cappuccino|please don't make me an espresso
can I get a small lemonade|give me a large bagel|I want a new coffee machine|make me a promise|where is my americano
I'd like a latte with caramel|can I have a coffee without cream|my espresso is cold|get me a napkin
she ordered an iced mocha|is there sugar in the latte|brew a pot of tea|I'd like a table for two
may I have a receipt|forget the double shot espresso|I never drink dark roast coffee
can I get a medium smoothie with sugar|give me three cappuccinos|do you sell house coffee|I want a dog
throw away the iced coffee|can I get a discount|I wanted a mocha yesterday|make me a hot dog with a lot of mustard
what is a drip coffee|can I have a large water with no ice|why is the cappuccino so small|I'd like a flat white
get me a lawyer|refill my coffee|we need more almond milk|I can't have a latte|give him a twelve ounce beer
can I pay for a mocha|a latte is too expensive|remove the sugar from my espresso"""
POLITE = """\
uh, can I have a small cappuccino|I'd like an americano, please|um, make me a house coffee with milk, thank you
please give me a double shot espresso|can I get a, um, large iced coffee|hello, may I have a medium coffee please
okay, I want a light roast coffee with cream|hey, get me a twenty ounce latte, thanks|er, brew a drip coffee
can I have an espresso with, uh, some sugar"""


def accuracy(model, data, arguments):
    """Mixed exactly as `entendre eval --noise` does it, keeping each result for the plot."""
    rows = list(read_rows(data / "en-coffee/dev.jsonl"))
    clips, noise = [read_audio(row.audio) for row in rows], read_audio(data / "en-coffee/kitchen-noise.flac")
    outcomes = []
    for level in (None, *LADDER_DB):
        for seed, (row, clip) in enumerate(zip(rows, clips, strict=True)):
            mixed = clip if level is None else add_noise(clip, noise, level, np.random.default_rng(seed))
            result = model.understand(mixed, 16_000)
            outcomes.append((is_right(row, result), result.intent is not None, result.confidence))
            if not outcomes[-1][0]:
                print(f"  {row.id} {result.intent} {result.confidence:.2f} {result.text!r}")
        rate("clean" if level is None else f"{level:g} dB", [right for right, _, _ in outcomes[-len(rows) :]])
    rate("ladder", [right for right, _, _ in outcomes[len(rows) :]])
    right, confidence = np.array([(right, confidence) for right, accepted, confidence in outcomes if accepted]).T
    ordered = np.mean(confidence[right == 1][:, None] > confidence[right == 0])
    print(f"A right command has more confidence than a wrong one in {100 * ordered:.1f}% of pairs")
    if arguments.plot:
        plot_reliability(right, confidence, arguments.plot)


def plot_reliability(right, confidence, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.5, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot([0.3, 1], [0.3, 1], color="0.7", linestyle="--")
    bins = np.digitize(confidence, [0.65, 0.8, 0.95])
    for group in (bins == number for number in np.unique(bins)):
        stated, share, (low, high) = (
            confidence[group].mean(),
            right[group].mean(),
            wilson(right[group].sum(), group.sum()),
        )
        axes.plot([stated, stated], [low, high], color="C0")
        axes.plot(stated, share, "o", color="C0")
        axes.annotate(f"{group.sum():,}", (stated, low), xytext=(0, -12), textcoords="offset points", ha="center")
    axes.margins(0.08)
    axes.set(xlabel="Confidence", ylabel="Share that are right", title="Commands, with 95% intervals")
    figure.savefig(path, dpi=110)


def rejection(model, data, arguments):
    for corpus in ("en-an4/test.jsonl", "ko-talks/dev.jsonl", "mdw-fieldwork/dev.jsonl"):
        rows = random.Random(0).sample(list(read_rows(data / corpus)), 100)
        rate(f"accepted of {corpus}", [model.understand(row.audio).intent is not None for row in rows])
    noise, rng = read_audio(data / "en-coffee/kitchen-noise.flac"), np.random.default_rng(0)
    sounds = [*np.array_split(noise, 20), *(rng.normal(0, level, 48_000) for level in (0, 1e-4, 1e-3, 0.01, 0.1))]
    rate("accepted of noise and silence", [model.understand(sound, 16_000).intent is not None for sound in sounds])
    for label, sentences in (("near misses", NEAR_MISSES), ("hesitant or polite orders", POLITE)):
        sentences = sentences.replace("\n", "|").split("|") * 2
        results = [model.understand(clip, 16_000) for clip in synthesise(sentences, "en", voices=piper_voices("en"))]
        rate(f"accepted of synthetic {label}", [result.intent is not None for result in results])
        for sentence, result in zip(sentences, results, strict=True):
            if (result.intent is None) != (label == "near misses"):
                print(f"  {sentence!r}: {result.text!r} {result.confidence:.2f}")


def speed(model, data, arguments):
    from peers import faster_whisper

    paths = [row.audio for row in read_rows(data / "en-coffee/dev.jsonl")][: arguments.clips]
    whole = measure([*ENTENDRE, "run", model.directory, *paths])
    print(f"{sum(model.settings.files.values()) / 1e6:.1f} MB on disk; `entendre run` on {len(paths)} clips: {whole}")
    systems = {"entendre": model.understand, "faster-whisper base": faster_whisper()}
    seconds = {}
    for name, understand in systems.items():
        print(f"{name}: {getattr(first := understand(paths[0]), 'text', first)}")
        seconds[name] = statistics.mean(timed(understand, path) for path in paths)
        print(f"{name}: {1000 * seconds[name]:.1f} ms a clip")
    print(f"ratio: {seconds['faster-whisper base'] / seconds['entendre']:.2f}")
    search = statistics.mean(timed(model.pipeline.interpret, model.encode(read_audio(path))) for path in paths)
    print(f"search: {1000 * search:.1f} ms, {100 * search / seconds['entendre']:.1f}%")
    lists = [{"coffeeDrink": [f"{made_up_word()} {made_up_word()}" for _ in range(10_000)]} for _ in range(5)]
    replacement_s = statistics.median(timed(lambda new: model.customised(lists=new), new) for new in lists)
    print(f"a new list of 10,000 entries: {1000 * replacement_s:.0f} ms")


def made_up_word():
    return "".join(random.choices("abcdeilmnorstu", k=random.randint(4, 8))).title()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, rejection, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--clips", type=int, default=150, help="to time")
    parser.add_argument("--plot", type=Path, help="where to draw the reliability of the confidences")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](entendre.load(arguments.model), arguments.data, arguments)
