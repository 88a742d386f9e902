"""Channels, damage and headerless audio in uploads."""

import numpy as np
import openai
import soxr

LIGHT, TIMER = "turn off the kitchen light", "set a timer for twelve minutes"


def test_an_upload_is_decoded_by_channel(served, pcm, encode_wav):
    left, right = np.pad(pcm(TIMER), (20_000, 0)), pcm(LIGHT)
    call = encode_wav(np.stack([left, np.pad(right, (0, len(left) - len(right)))], axis=1))
    rows = served.http.post("/v1/utterances", content=call).json()
    assert [(row["channel"], row["text"]) for row in rows] == [(1, LIGHT), (0, TIMER)]
    response = served.http.post("/v1/understand", files={"file": call}, data={"channel": "0"})
    assert response.json().get("text") == TIMER, response.text
    assert served.http.post("/v1/understand", content=call, params={"channel": 2}).status_code == 400
    client = openai.OpenAI(base_url=f"{served.url}/v1", api_key="unused", max_retries=0, http_client=served.http)
    assert client.audio.transcriptions.create(file=call, model="any", extra_body={"channel": 1}).text == LIGHT


def test_a_truncated_upload_gives_no_command_and_reports_the_cut(served, wav):
    content = wav(TIMER)[:-6000]
    result = served.http.post("/v1/understand", content=content).json()
    assert (result["intent"], result["text"], result["damage"][0]["cause"]) == (None, TIMER, "truncated")
    response = served.http.post("/v1/audio/transcriptions", files={"file": content})
    assert response.headers["Entendre-Damage"].startswith("the file is truncated at")


def test_the_suffix_of_an_upload_names_a_headerless_format(served, pcm):
    content = soxr.resample(pcm(TIMER), 16_000, 24_000).tobytes()
    assert served.http.post("/v1/understand", files={"file": ("call.SLN24", content)}).json()["text"] == TIMER
