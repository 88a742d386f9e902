"""The stream, and the three ways to reach it: the WebSocket, `listen` and Wyoming."""

import asyncio
import io
import json
import subprocess
import sys

import numpy as np
import pytest
import soundfile
import soxr
from websockets.sync.client import connect
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.intent import Entity, Intent, Recognize

from entendre.audio.live import PcmReader

COMMANDS = ("set a timer for twelve minutes", "turn off the lounge lights")


def streamed(url, data, chunk_bytes, **start):
    with connect(url) as socket:
        if start:
            socket.send(json.dumps({"type": "start", **start}))
        for first in range(0, len(data), chunk_bytes):
            socket.send(data[first : first + chunk_bytes])
        socket.send('{"type": "end"}')
        return [json.loads(message) for message in socket]


def exchanged(port, *requests):
    """The answer to each list of events, over one Wyoming connection."""

    async def exchange():
        answers = []
        async with AsyncTcpClient("127.0.0.1", port) as client:
            for events in requests:
                for event in events:
                    await client.write_event(event if isinstance(event, Event) else event.event())
                answers.append(await client.read_event())
        return answers

    return asyncio.run(exchange())


@pytest.mark.parametrize(("subtype", "width"), [("PCM_U8", 1), ("PCM_16", 2), ("PCM_24", 3), ("PCM_32", 4)])
def test_pcm_is_read_as_libsndfile_reads_it_wherever_it_is_cut(subtype, width):
    raw = {"format": "RAW", "subtype": subtype, "samplerate": 8000, "channels": 2, "endian": "LITTLE"}
    data, reader = np.random.default_rng(0).bytes(240), PcmReader(width, 2)
    samples = np.concatenate([reader.feed_channels(data[first : first + 5]) for first in range(0, 240, 5)])
    assert samples == pytest.approx(soundfile.read(io.BytesIO(data), **raw)[0], abs=1e-6)


@pytest.mark.parametrize("chunk_bytes", [333, 3200, 10**6])
def test_a_stream_gives_the_files_results_whatever_the_chunk_size(served, pcm, chunk_bytes):
    events = streamed(served.stream_url, pcm(*COMMANDS).tobytes(), chunk_bytes)
    assert [event.pop("type") for event in events] == ["speech_started", "result"] * 2 + ["end"]
    assert [event["text"] for event in events[1::2]] == list(COMMANDS)
    from_file = [result.to_dict() for result in served.model.utterances(pcm(*COMMANDS), 16_000)]
    assert [event | {"id": ""} for event in events[1::2]] == [record | {"id": ""} for record in from_file]


def test_a_stream_takes_its_own_rate_and_lists(served, pcm):
    data = soxr.resample(pcm("turn on the attic lights"), 16_000, 48_000).tobytes()
    events = streamed(f"{served.stream_url}?sample_rate=48000", data, 9600, lists={"room": ["Attic"]})
    assert [slot["value"] for slot in events[1]["slots"]] == ["on", "Attic"]


def test_a_stream_takes_a_channel_a_wake_word_and_partial_results(served, pcm):
    right = pcm(COMMANDS[1], f"hey robot {COMMANDS[0]}")
    data = np.stack([right[::-1], right], axis=1).tobytes()
    url = f"{served.stream_url}?channels=2&channel=1&wake_word=hey%20robot"
    events = streamed(url, data, 4000, partial_results=True, endpoint_timeout_s=0.5)
    assert [(event["channel"], event["text"]) for event in events if event["type"] == "result"] == [(1, COMMANDS[0])]
    assert [event["type"] for event in events[:4]] == ["speech_started"] * 2 + ["wake_word", "partial_result"]
    assert set(events[3]) == {"type", "text", "start", "end", "channel"}


@pytest.mark.parametrize("message", ["no JSON", '{"type": "start", "sample_rate": 1}', '{"type": "start", "x": 1}'])
def test_a_stream_explains_a_bad_message(served, message):
    with connect(served.stream_url) as socket:
        socket.send(message)
        assert json.loads(socket.recv())["error"]["type"] == "invalid_request_error"


def test_listen_answers_while_stdin_is_still_open(tone_model, pcm):
    stereo = np.repeat(soxr.resample(pcm(*COMMANDS), 16_000, 32_000)[:, None], 2, axis=1)
    soundfile.write(file := io.BytesIO(), stereo, 32_000, format="WAV")
    command = [sys.executable, "-m", "entendre", "listen", tone_model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(file.getvalue())
        process.stdin.flush()
        assert [json.loads(process.stdout.readline())["text"] for _ in COMMANDS] == list(COMMANDS)
    assert process.returncode == 0


def test_wyoming_describes_transcribes_and_recognises(served, pcm):
    data, shape = pcm(COMMANDS[0]).tobytes(), (16_000, 2, 1)
    chunks = [AudioChunk(*shape, data[first : first + 2048]) for first in range(0, len(data), 2048)]
    info, transcript, nothing, intent, unknown = exchanged(
        served.wyoming_port,
        [Describe()],
        [Transcribe(language="en"), AudioStart(*shape), *chunks, AudioStop()],
        [AudioStart(*shape), AudioStop()],
        [Event("from-the-future"), Recognize("Set a timer for 12 minutes.")],
        [Recognize("what a nice day")],
    )
    info = Info.from_event(info)
    assert info.asr[0].models[0].languages == info.intent[0].models[0].languages == ["en"]
    assert [Transcript.from_event(event).text for event in (transcript, nothing)] == [COMMANDS[0], ""]
    assert Intent.from_event(intent) == Intent("StartTimer", [Entity("minutes", 12)])
    assert unknown.type == "not-recognized"


def test_wyoming_refuses_with_an_error_event(serve):
    port = serve(max_audio_s=1).wyoming_port
    refused = [
        (AudioChunk(16_000, 2, 1, bytes(40_000)), "too_large"),
        (AudioStart(16_000, 9, 1), "bad_request"),
        (Event("recognize"), "bad_request"),
    ]
    for event, code in refused:
        assert exchanged(port, [event])[0].data["code"] == code


def test_wyoming_refuses_a_huge_event_by_its_header(served):
    async def exchange():
        reader, writer = await asyncio.open_connection("127.0.0.1", served.wyoming_port)
        writer.write(b'{"type": "audio-chunk", "payload_length": 9000000000}\n')
        answer = await reader.read()
        writer.close()
        return answer

    assert b"too_large" in asyncio.run(exchange())
