"""An option takes effect wherever a request puts it, or is refused."""

import json

import openai
import pytest
from websockets.sync.client import connect

ATTIC = "turn on the attic lights"
LISTS = json.dumps({"room": ["attic"]})


@pytest.fixture(scope="module")
def bodies(wav):
    audio = wav(ATTIC)
    return [
        {"json": {"text": ATTIC}},
        {"files": {"text": (None, ATTIC)}},
        {"files": {"file": audio}},
        {"content": audio},
    ]


def test_query_options_apply_beside_every_kind_of_body(served, bodies):
    for body in bodies:
        assert served.http.post("/v1/understand", params={"lists": LISTS}, **body).json()["intent"] == "SwitchLights"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("treshold=0.9", "did you mean 'threshold'"),
        ("threshold=0.1&threshold=0.9", "more than once"),
        ("intents=Stop", "intents: must be JSON"),
    ],
)
def test_a_bad_query_is_refused_on_every_route(served, bodies, query, cause):
    for route, body in [*(("/v1/utterances", body) for body in bodies), ("/v1/audio/transcriptions", bodies[2])]:
        response = served.http.post(f"{route}?{query}", **body)
        assert response.status_code == 400
        assert cause in response.json()["error"]["message"]
    with connect(f"{served.stream_url}?{query}") as stream:
        assert cause in json.loads(stream.recv())["error"]["message"]


def test_an_option_in_both_the_query_and_the_body_is_refused(served):
    response = served.http.post("/v1/understand?threshold=0.9", json={"text": "stop", "threshold": 0.1})
    assert "more than once" in response.json()["error"]["message"]


def test_reference_time_is_taken_from_a_query_or_a_json_body(serve, model_of, tmp_path):
    model_of("intents: {Book: {data: [{sentences: ['book {day}']}]}}\nlists: {day: {builtin: date}}")
    post, body, time = (
        serve(tmp_path / "model").http.post,
        {"text": "book tomorrow"},
        {"reference_time": "2031-12-31T09:00"},
    )
    for request in ({"json": body | time}, {"json": body, "params": time}):
        assert post("/v1/understand", **request).json()["slots"][0]["value"] == "2032-01-01"


def test_a_stream_takes_options_in_its_query(served, pcm):
    with connect(f"{served.stream_url}?lists=%7B%22room%22:[%22attic%22]%7D") as stream:
        stream.send(pcm(ATTIC).tobytes())
        stream.send('{"type": "end"}')
        assert [json.loads(message).get("intent") for message in stream] == [None, "SwitchLights", None]


def test_a_correction_keeps_the_callers_keys(served):
    row = {"id": "a", "audio": "a.wav", "text": "stop", "speaker": "ann"}
    assert served.http.post("/v1/manifest-row", json=row | {"confidence": 0.2}).json() == row | {
        "intent": None,
        "slots": [],
    }


def test_openai_keywords_are_boosted_and_unknown_fields_are_refused(serve, tone_base, say, encode_wav):
    served = serve(tone_base)
    client = openai.OpenAI(base_url=f"{served.url}/v1", api_key="unused", max_retries=0, http_client=served.http)
    audio = encode_wav((say("call nina") + say("call mina")) / 2)  # n and m are equally likely
    for name in ("mina", "nina"):
        transcription = client.audio.transcriptions.create(file=audio, model="any", keywords=[f"call {name}", "other"])
        assert transcription.text == f"call {name}"
    assert client.audio.transcriptions.create(file=audio, model="any", chunking_strategy={"type": "server_vad"}).text
    assert (
        client.audio.transcriptions.create(file=audio, model="any", extra_body={"boost": ["nina"]}).text == "call nina"
    )
    with pytest.raises(openai.BadRequestError, match="did you mean 'temperature'"):
        client.audio.transcriptions.create(file=audio, model="any", extra_body={"temprature": 0})
    assert client.models.retrieve("whisper-1") == client.models.retrieve("base") == client.models.list().data[0]
