import io
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from entendre import Result
from entendre.nlu.options import RequestOptions

TIMER = "set a timer for twelve minutes"


def meaning(response):
    assert response.status_code == 200, response.text
    return response.json()["intent"], {slot["name"]: slot["value"] for slot in response.json()["slots"]}


@pytest.fixture(scope="module")
def transcribe(served):
    client = openai.OpenAI(base_url=f"{served.url}/v1", api_key="unused", max_retries=0, http_client=served.http)
    return lambda audio, **options: client.audio.transcriptions.create(file=audio, model="whisper-1", **options)


def test_a_form_and_a_raw_body_give_the_models_own_record(served, wav):
    expected = served.model.understand(io.BytesIO(wav(TIMER))).to_dict()
    for body in ({"files": {"file": wav(TIMER)}}, {"content": wav(TIMER)}):
        response = served.http.post("/v1/understand", **body)
        assert meaning(response) == ("StartTimer", {"minutes": 12})
        assert response.json() == expected


def test_lists_hold_for_one_request_only(served, wav):
    text, lists = "turn on the attic lights", {"room": {"attic": "Loft"}}
    expected = ("SwitchLights", {"state": "on", "room": "Loft"})
    post = served.http.post
    assert meaning(post("/v1/understand", json={"text": text, "lists": lists})) == expected
    assert meaning(post("/v1/understand", files={"file": wav(text)}, data={"lists": json.dumps(lists)})) == expected
    assert meaning(post("/v1/understand", content=wav(text), params={"lists": json.dumps(lists)})) == expected
    assert meaning(post("/v1/understand", json={"text": text})) == (None, {})


def test_concurrent_requests_each_get_their_own_answer(served, wav):
    def minutes(word):
        return meaning(served.http.post("/v1/understand", content=wav(f"set a timer for {word} minutes")))[1]["minutes"]

    with ThreadPoolExecutor(16) as clients:
        assert list(clients.map(minutes, ["two", "three", "four", "five"] * 6)) == [2, 3, 4, 5] * 6


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"content": b"RIFF and no more"}, "not an audio file"),
        ({"content": b""}, "empty"),
        ({"content": b'{"text": "stop"}'}, "Content-Type"),
        ({"content": b"{", "headers": {"content-type": "application/json"}}, "Invalid JSON"),
        ({"content": b"--x\r\nbroken", "headers": {"content-type": "multipart/form-data; boundary=x"}}, "form|multi"),
        ({"json": {"text": "stop", "lists": {"rom": ["a"]}}}, "room"),
        ({"json": {"text": "stop", "threshold": 2}}, "threshold"),
        ({"json": {"text": "stop", "audio": "order.wav"}}, "audio"),
        ({"files": {"file": b"x"}, "data": {"lists": "{"}}, "lists: must be JSON"),
        ({"files": {"file": b"x"}, "data": {"lists": '{"room": {"attic": NaN}}'}}, "not JSON compliant"),
    ],
)
def test_a_bad_request_is_told_why(served, body, cause):
    response = served.http.post("/v1/understand", **body)
    assert response.status_code == 400
    assert re.search(cause, response.json()["error"]["message"])


def test_a_long_recording_gives_its_utterances(served, wav):
    rows = served.http.post("/v1/utterances", content=wav(TIMER, "stop", pause_s=10)).json()
    assert [(row["id"], row["intent"]) for row in rows] == [("audio-0001", "StartTimer"), ("audio-0002", "Stop")]


def test_a_correction_becomes_a_row_with_tags(served):
    slots = [{"name": "room", "heard": "attic", "value": "Loft"}, {"name": "state", "heard": "on", "value": "on"}]
    correction = {"id": "a", "audio": "a.wav", "text": "turn on the attic lights", "slots": slots}
    row = served.http.post("/v1/manifest-row", json=correction).json()
    assert row["text"] == "turn <state on > the <room attic > lights"
    assert served.http.post("/v1/manifest-row", json=correction | {"text": "turn on"}).status_code == 400


def test_metrics_count_requests_and_hold_nothing_that_was_sent(serve):
    http = serve().http
    http.post("/v1/understand", json={"text": "add zorblatt to my list"})
    http.get("/zorblatt")
    metrics = http.get("/metrics").text
    assert 'entendre_requests_total{route="/v1/understand",status="200"} 1.0' in metrics
    assert "zorblatt" not in metrics


def test_openai_client_reads_every_format(transcribe, wav):
    audio = wav(TIMER)
    assert transcribe(audio, language="en", prompt="a", temperature=0.2).text == TIMER
    assert transcribe(audio, response_format="text") == f"{TIMER}\n"
    assert re.fullmatch(
        r"1\n00:00:00,[23]\d\d --> 00:00:02,\d+\nSet a timer for 12 minutes\.\n\n",
        transcribe(audio, response_format="srt"),
    )
    assert transcribe(audio, response_format="vtt").startswith("WEBVTT\n\n00:00:00.")
    assert [event.type for event in transcribe(audio, stream=True)] == ["transcript.text.delta", "transcript.text.done"]


def test_readable_is_an_option_and_the_default_of_subtitles(transcribe, wav):
    assert transcribe(wav(TIMER), extra_body={"readable": True}).text == "Set a timer for 12 minutes."
    assert transcribe(wav(TIMER), response_format="srt", extra_body={"readable": False}).endswith(f"\n{TIMER}\n\n")


def test_openai_verbose_json_has_word_times(transcribe, wav):
    verbose = transcribe(wav(TIMER), response_format="verbose_json", timestamp_granularities=["word", "segment"])
    openai.types.audio.TranscriptionVerbose.model_validate(verbose.to_dict())
    assert [word.word for word in verbose.words] == TIMER.split()
    assert verbose.words[4].start == pytest.approx(0.3 + 0.08 * TIMER.index("twelve"), abs=0.05)
    assert verbose.duration == pytest.approx(0.6 + 0.08 * len(TIMER))


@pytest.mark.parametrize("suffix", ["m4a", "webm", "mp3", "flac"])
def test_openai_route_takes_compressed_audio(transcribe, wav, tmp_path, suffix):
    path = tmp_path / f"clip.{suffix}"
    subprocess.run(["ffmpeg", "-v", "error", "-i", "-", "-b:a", "128k", path], input=wav("stop"), check=True)
    assert transcribe(path).text == "stop"


def test_openai_client_reads_the_errors(transcribe, wav):
    with pytest.raises(openai.BadRequestError) as refused:
        transcribe(wav("stop"), response_format="diarized_json")
    assert (refused.value.type, refused.value.param) == ("invalid_request_error", "response_format")
    with pytest.raises(openai.BadRequestError, match="not an audio file"):
        transcribe(b"no audio")


def test_the_openapi_schema_has_every_result_field_and_option(served):
    schema = served.http.get("/openapi.json").json()
    assert schema["components"]["schemas"]["Result"]["properties"].keys() == Result.__dataclass_fields__.keys()
    for body in list(schema["paths"]["/v1/understand"]["post"]["requestBody"]["content"].values())[:2]:
        assert body["schema"]["properties"].keys() >= RequestOptions.model_fields.keys()
