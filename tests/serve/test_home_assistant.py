"""Home Assistant: a replay of the exchange that scripts/check_home_assistant.py recorded with its real code."""

import asyncio
import json
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from websockets.sync.server import serve as serve_websocket
from wyoming.client import AsyncTcpClient
from wyoming.event import Event

from entendre import InputError
from entendre.build import build
from entendre.serve import home_assistant

FIXTURES = Path(__file__).parents[1] / "fixtures" / "home-assistant"
STAGES = json.loads((FIXTURES / "exchange.json").read_text())["stages"]
TOKEN = "long-lived"
AUDIO_FORMAT = {"rate": 16_000, "width": 2, "channels": 1}


class RecordedInstance:
    """Serves recorded results over Home Assistant's WebSocket protocol."""

    def __init__(self):
        self.registries, self.subscribers = STAGES[0]["registries"], []

    def handle_connection(self, connection):
        connection.send('{"type": "auth_required"}')
        is_valid = json.loads(connection.recv())["access_token"] == TOKEN
        connection.send(json.dumps({"type": "auth_ok" if is_valid else "auth_invalid"}))
        for request in map(json.loads, connection):
            result = None if request["type"] == "subscribe_events" else self.registries[request["type"]]
            if "entity_ids" in request:
                result = {entity_id: result[entity_id] for entity_id in request["entity_ids"]}
            connection.send(json.dumps({"id": request["id"], "type": "result", "success": True, "result": result}))
            if request.get("event_type") == "entity_registry_updated":
                self.subscribers.append((connection, request["id"]))


@contextmanager
def run_instance():
    instance = RecordedInstance()
    with serve_websocket(instance.handle_connection, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield instance, f"http://127.0.0.1:{server.socket.getsockname()[1]}"


@pytest.fixture(scope="module")
def home_sentences_model(tone_base, tmp_path_factory):
    build(FIXTURES / "sentences.yaml", directory := tmp_path_factory.mktemp("home") / "model", str(tone_base))
    return directory


def exchange_events(port, events, response_count=1):
    async def exchange():
        async with AsyncTcpClient("127.0.0.1", port) as client:
            for event in events:
                await client.write_event(event)
            return [await client.read_event() for _ in range(response_count)]

    return asyncio.run(exchange())


def transcribe(port, samples):
    events = [Event("audio-chunk", AUDIO_FORMAT, samples.tobytes()), Event("audio-stop")]
    return exchange_events(port, events)[0].data["text"]


def replay_turns(port, turns, pcm):
    for turn in turns:
        requests = []
        for event in turn["events"]:
            if event["from"] == "home_assistant":
                payload = pcm(turn["said"]).tobytes() if event["type"] == "audio-chunk" else None
                requests.append(Event(event["type"], event["data"], payload))
            else:
                assert exchange_events(port, requests) == [Event(event["type"], event["data"])], turn["said"]
                requests = []


def test_the_recorded_exchange_is_reproduced_and_changes_are_followed(
    serve, home_sentences_model, pcm, wait_until, monkeypatch
):
    monkeypatch.setattr(home_assistant, "_RECONNECT_INTERVAL_S", 0.05)
    with run_instance() as (instance, url):
        served = serve(home_sentences_model, home_assistant_url=url, home_assistant_token=TOKEN)
        replay_turns(served.wyoming_port, STAGES[0]["turns"], pcm)

        def find_intent():
            return served.http.post("/v1/understand", json={"text": "turn on the lantern"}).json()["intent"]

        wait_until(lambda: len(instance.subscribers) == 2)
        connection, subscription_id = instance.subscribers[-1]
        instance.registries = STAGES[1]["registries"]
        connection.send(json.dumps({"id": subscription_id, "type": "event", "event": {}}))
        wait_until(find_intent)
        replay_turns(served.wyoming_port, STAGES[1]["turns"], pcm)
        instance.registries = STAGES[0]["registries"]
        connection.close()  # as at a restart
        wait_until(lambda: not find_intent())
        served.server.should_exit = True


@pytest.mark.filterwarnings("ignore:unclosed")
def test_a_refused_token_stops_the_start(serve):
    with run_instance() as (_, url), pytest.raises(InputError, match="the token was refused"):
        serve(home_assistant_url=url, home_assistant_token="expired")


def test_a_rejected_utterance_has_no_transcript(serve, model_of, tmp_path, pcm):
    model = model_of("intents: {Unlock: {data: [{sentences: [unlock the door]}]}}", threshold=1.0)
    samples = pcm("unlock the door")
    rejected = model.understand(samples, 16_000)
    assert (rejected.intent, model.parse(rejected.text).intent) == (None, "Unlock")
    assert transcribe(serve(tmp_path / "model").wyoming_port, samples) == ""


def test_a_transcript_has_written_names_and_no_fillers_or_rejected_speech(serve, model_of, tmp_path, pcm):
    model_of("""
intents: {Play: {data: [{sentences: ["play {item} on {player}"]}]}}
lists: {item: {values: [R&B Mix]}, player: {values: [{in: TV 2, out: media_player.den}]}}
""")
    port = serve(tmp_path / "model").wyoming_port
    assert transcribe(port, pcm("um play r and b mix on tv two")) == "play R&B Mix on TV 2"
    assert (
        transcribe(port, pcm("what a quiet evening", "play r and b mix on tv two", pause_s=4)) == "play R&B Mix on TV 2"
    )


def test_several_commands_are_sent_as_a_list_of_intents(served):
    request = Event("transcript", {"text": "turn off the lounge lights and set a timer for two minutes"})
    events = exchange_events(served.wyoming_port, [request], 4)
    assert [event.data.get("name", event.type) for event in events] == [
        "intents-start",
        "SwitchLights",
        "StartTimer",
        "intents-stop",
    ]
