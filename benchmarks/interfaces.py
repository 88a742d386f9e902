"""Time and peak memory of each feature through each interface, on a small input and on a large one, beside a peer.

    python benchmarks/interfaces.py DATA MODEL KENLM/build/bin [FEATURE]...

MODEL is a coffee model. A command's time includes its start-up. The other times do not include imports, loading the
model, or a first small call. It needs an idle machine and GNU time.
"""

import argparse
import json
import random
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import home_assistant_intents
import httpx2
import numpy as np
import soundfile
import yaml
from common import ENTENDRE, Cost, heading, measure, served, table_row, timed
from lm import split_text
from websockets.sync.client import connect

from entendre.audio import SAMPLE_RATE
from entendre.audio.read import read_audio
from entendre.corpus import read_rows
from entendre.text.normalise import plain_words
from entendre.text.tags import parse_tagged, words_and_spans

FIVE_LINES = """\
intents:
  Switch:
    data:
      - sentences: ["turn (on|off) the {room} light[s]"]
lists: {room: {values: [kitchen, hall]}}
"""
HOME = {"area": ["kitchen", "hall"], "floor": ["first floor"], "name": ["desk lamp", "front door"]}
TYPED = "turn off the kitchen lights"
PEER_HEARS_S = 1200  # faster-whisper is given no longer recording, for the time that it would take
CLIENT = httpx2.Client(timeout=None)
TIMER = """\
import sys, time
sys.path.insert(0, {here!r})
{setup}
seconds = []
for _ in range({runs}):
    began = time.perf_counter()
    {call}
    seconds.append(time.perf_counter() - began)
print(min(seconds))
"""


def in_python(setup, call, runs):
    cost = measure([sys.executable, "-c", TIMER.format(here=str(Path(__file__).parent), **locals())])
    return cost._replace(seconds=float(cost.printed.split()[-1]))


def through_server(model, call, runs):
    with served(model, "--workers", "1", "--max-audio-s", "12000", "--max-upload-mb", "400") as (server, address):
        seconds = min(timed(call, address) for _ in range(runs))
        status = Path(f"/proc/{server.pid}/status").read_text()
    return Cost(seconds, int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)


def post(address, route, **body):
    CLIENT.post(f"http://{address}/v1/{route}", **body).raise_for_status()


def stream(address, audio):
    with connect(f"ws://{address}/v1/stream", max_queue=None, compression=None, ping_interval=None) as socket:
        for block in soundfile.blocks(audio, SAMPLE_RATE // 10, dtype="int16"):
            socket.send(block.tobytes())
        socket.send('{"type": "end"}')
        assert json.loads(list(socket)[-1])["type"] == "end"


def write_recording(data, path, seconds):
    """Coffee orders, each followed by three AN4 utterances. Returns the number of orders and the AN4 text."""
    orders, others = (cycle(read_rows(data / name)) for name in ("en-coffee/dev.jsonl", "en-an4/train.jsonl"))
    count, text = 0, []
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1) as file:
        while file.frames < seconds * SAMPLE_RATE:
            count += 1
            for row in (next(orders), *islice(others, 3)):
                file.write(np.pad(read_audio(row.audio), (0, SAMPLE_RATE)))
                text += [row.text] if row.text else []
    return count, "\n".join(text)


def run(data, model, work, tools):
    short = next(row.audio for row in read_rows(data / "en-an4/test.jsonl") if row.duration <= 1)
    for name, seconds in (("1 s", 1), ("18 min", 1080), ("3 h", 10_800)):
        audio, runs = work / "audio.wav", 5 if seconds == 1 else 1
        soundfile.write(audio, read_audio(short), SAMPLE_RATE)
        orders = write_recording(data, audio, seconds)[0] if seconds > 1 else 0
        command = measure([*ENTENDRE, "run", model, audio], runs)
        found = sum(json.loads(line)["intent"] is not None for line in command.printed.splitlines())
        load = f"import entendre; model = entendre.load({str(model)!r}); model.understand({str(short)!r})"
        peer = f"from peers import faster_whisper; model = faster_whisper(); model({str(short)!r})"
        yield (
            f"`run`, {name}" + f" ({found} commands found; {orders} said)" * bool(orders),
            command,
            in_python(load, f"list(model.results({str(audio)!r}))", runs),
            through_server(model, lambda at, audio=audio: post(at, "utterances", content=audio.read_bytes()), runs),
            through_server(model, lambda at, audio=audio: stream(at, audio), runs),
            f"faster-whisper base: {in_python(peer, f'model({str(audio)!r})', runs)}" if seconds < PEER_HEARS_S else "",
        )


def align(data, model, work, tools):
    for name, seconds in (("20 s", 15), ("3 h", 10_800)):
        audio, text, runs = work / "audio.wav", work / "text.txt", 3 if seconds < 60 else 1
        text.write_text(write_recording(data, audio, seconds)[1])
        load = f"import entendre; from entendre.align import alignment; model = entendre.load({str(model)!r})"
        listen = f"for _ in alignment.scored_bursts(model.acoustic, {str(audio)!r}): pass"
        command = measure([*ENTENDRE, "align", model, audio, text, "-o", work / "aligned.jsonl"], runs)
        yield f"`align`, {name}", command, "", "", "", f"The encoder alone: {in_python(load, listen, runs)}"


def build(data, model, work, tools):
    home = home_assistant_intents.get_intents("en")
    home["lists"] |= {name: {"values": values} for name, values in HOME.items()}
    domain, built = work / "domain.yaml", work / "built"
    for name, text in (("5 lines", FIVE_LINES), ("English Home Assistant", yaml.safe_dump(home, sort_keys=False))):
        domain.write_text(text if "language:" in text else f"language: en\n{text}")
        command = measure([*ENTENDRE, "build", domain, "-o", built, "--base", model], 3)
        call = in_python("from entendre.build import build", f"build(*{[str(domain), str(built), str(model)]})", 3)
        read = f"intents = hassil.Intents.from_files([{str(domain)!r}])"
        yield f"`build`, {name}", command, call, "", "", f"hassil, reading only: {in_python('import hassil', read, 3)}"
        load = f"import entendre; model = entendre.load({str(built)!r})"
        peer = in_python(f"import hassil; {read}", f"assert hassil.recognize_best({TYPED!r}, intents)", 20)
        yield (
            f"Typed text, {name}",
            "",
            in_python(load, f"assert model.parse({TYPED!r}).intent", 20),
            through_server(built, lambda at: post(at, "understand", json={"text": TYPED}), 20),
            "",
            f"hassil: {peer}",
        )


def lm(data, model, work, tools):
    """The large text is harder than real text: copies of one corpus, with words shuffled and 5% of them renamed."""
    lines, rng, text = split_text(data / "ko-text")[0], random.Random(0), work / "text.txt"
    for name, copies, some in (
        ("100 words", 1, ["  ".join("".join(lines[:99]).split()[:100])]),
        ("40 M words", 10, lines),
    ):
        with text.open("w", encoding="utf-8") as file:
            for copy in range(copies):
                for line in some:
                    words = [f"{word}{copy}" if rng.random() < 0.05 else word for word in line.split()]
                    print(*rng.sample(words, len(words)), file=file)
        runs, arpa = 3 if copies == 1 else 1, work / "peer.arpa"
        setup = "from entendre.lm import estimate; from entendre.lm.sources import read_corpus"
        lmplz = [tools / "lmplz", "-o", "5", "-S", "2G", "-T", work, "--discount_fallback", "--text", text]
        yield (
            f"`lm train`, {name}",
            measure([*ENTENDRE, "lm", "train", "--order", "5", text, "-o", work / "lm"], runs),
            in_python(setup, f"estimate(read_corpus([{str(text)!r}]), 5).save({str(work / 'lm')!r})", runs),
            "",
            "",
            f"lmplz, without build_binary: {measure([*lmplz, '--arpa', arpa], runs)}",
        )


def score(data, model, work, tools):
    """SLURP's test sentences and a system's transcripts of them, repeated under new ids."""
    sources = [data / f"slu-text/slurp/{name}.jsonl.xz" for name in ("test", "hermit_predictions")]
    sides = [{row.id: plain(row.text) for row in read_rows(path, needs_audio=False)} for path in sources]
    paths = [str(work / "references.jsonl"), str(work / "hypotheses.jsonl")]
    for count, runs in ((10, 3), (1_000_000, 1)):
        for path, side in zip(paths, sides, strict=True):
            keys = enumerate(islice(cycle(sides[1]), count))
            rows = ({"id": f"u{number}", "audio": f"audio/u{number}.wav", "text": side[key]} for number, key in keys)
            Path(path).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        setup = "from entendre.corpus import read_rows; from entendre.scoring import score"
        texts = f"texts = [[json.loads(line)['text'] for line in open(path)] for path in {paths}]"
        yield (
            f"`score`, {count:,} rows",
            measure([*ENTENDRE, "score", *paths, "--json"], runs),
            in_python(setup, f"score(*map(read_rows, {paths})).to_dict()", runs),
            "",
            "",
            f"jiwer: {in_python('import jiwer, json', f'{texts}; jiwer.wer(*texts), jiwer.cer(*texts)', runs)}",
        )
        export = [*ENTENDRE, "data", "import", paths[0], "-o", work / "copy.jsonl"]
        yield f"`data import`, {count:,} rows", measure(export, runs), "", "", "", ""


def plain(text):
    return " ".join(plain_words(" ".join(words_and_spans(parse_tagged(text))[0])))


def small(data, model, work, tools):
    yield "`--help`", measure([*ENTENDRE, "--help"], 5), "", "", "", ""
    lines = split_text(data / "ko-text")[0]
    for count, runs in ((1, 3), (20_000, 1)):
        command = measure([*ENTENDRE, "g2p", "--language", "ko"], runs, "".join(lines[:count]).encode())
        yield f"`g2p`, {count:,} line{'s' * (count > 1)}", command, "", "", "", ""


if __name__ == "__main__":
    features = {feature.__name__: feature for feature in (run, align, build, lm, score, small)}
    parser = argparse.ArgumentParser(description=__doc__)
    for positional in ("data", "model", "tools"):
        parser.add_argument(positional, type=Path)
    parser.add_argument("features", nargs="*", help=", ".join(features))
    arguments = parser.parse_args()
    heading("Feature and input", "Command", "Python", "HTTP", "WebSocket", "Peer or baseline")
    for chosen in arguments.features or features:
        with tempfile.TemporaryDirectory() as scratch:
            for cells in features[chosen](arguments.data, arguments.model, Path(scratch), arguments.tools):
                table_row(*cells)
