import io
import json
import re
import signal
import socket
import subprocess
import sys

import httpx2
import numpy as np
import pytest
import soundfile
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from entendre.errors import InputError
from entendre.serve.options import MAX_PHRASES, ServerOptions

STOP = {"text": "stop"}


def handshake(served, **options):
    try:
        with connect(served.stream_url, **options) as stream:
            return stream.response.status_code
    except InvalidStatus as refused:
        return refused.response.status_code


def test_the_default_is_loopback_and_any_other_address_needs_a_token(served):
    assert served.server.http_socket.getsockname()[0] == "127.0.0.1"
    for host in ("0.0.0.0", "::", ""):
        with pytest.raises(InputError, match="needs a token"):
            ServerOptions(host=host)
    assert ServerOptions(host="0.0.0.0", token="t", wyoming_port=0).wyoming_host == "127.0.0.1"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "[::1]:1"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "127.0.0.1.other.example"}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(served, headers, status):
    assert served.http.post("/v1/understand", json=STOP, headers=headers).status_code == status


def test_only_an_allowed_site_may_open_a_stream(serve):
    served, site = serve(origins=("https://app.example",)), "https://app.example"
    assert served.http.get("/v1/model", headers={"origin": site}).headers["access-control-allow-origin"] == site
    assert handshake(served, origin=site) == 101
    assert handshake(served, origin="https://other.example") == 403


def test_a_token_guards_the_model_and_the_metrics(serve):
    served = serve(token="sesame")
    for header, status in (("", 401), ("Bearer sesam", 401), ("Bearer sesame", 200)):
        assert served.http.post("/v1/understand", json=STOP, headers={"authorization": header}).status_code == status
    assert [served.http.get(path).status_code for path in ("/metrics", "/health", "/")] == [401, 200, 200]
    assert (handshake(served), handshake(served, subprotocols=["bearer", "sesame"])) == (401, 101)


def test_files_that_a_request_names_stay_closed(served, wav, tmp_path):
    (private := tmp_path / "private.wav").write_bytes(wav("stop"))
    uploads = {
        "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{private}\n#EXT-X-ENDLIST\n",
        "a.ffconcat": f"ffconcat version 1.0\nfile '{private}'\n",
        str(private): "only its name is that of a recording",
    }
    for route in ("/v1/understand", "/v1/audio/transcriptions"):
        for name, content in uploads.items():
            assert served.http.post(route, files={"file": (name, content.encode())}).status_code == 400
        assert served.http.post(route, files={"file": (None, str(private))}).status_code == 400


def test_each_limit_gives_413(serve, wav):
    post = serve(max_upload_mb=2, max_audio_s=5).http.post
    soundfile.write(silence := io.BytesIO(), np.zeros(6 * 8000), 8000, format="FLAC")
    lists = {"room": [f"room {number}" for number in range(MAX_PHRASES + 1)]}
    too_much = [
        {"content": bytes(3 * 2**20)},
        {"content": iter([bytes(2**20)] * 3)},  # no length is stated
        {"files": {"file": silence.getvalue()}},
        {"json": STOP | {"lists": lists}},
        {"json": STOP | {"lists": {"room": ["a" * 201]}}},
        {"json": {"text": "a " * 6000}},
        {"files": {"file": wav("stop")}, "data": {"lists": " " * (2**20 + 1)}},
    ]
    assert [post("/v1/understand", **body).status_code for body in too_much] == [413] * len(too_much)
    form = {"headers": {"content-type": "multipart/form-data; boundary=x"}, "content": iter([b"\r\n" * 2**21])}
    assert post("/v1/audio/transcriptions", **form).status_code == 413


def test_a_full_queue_gives_503_until_a_client_leaves(serve, half_sent, wait_until, wav):
    served = serve(queue=1)
    with half_sent(served.port, wav("stop")):
        refused = served.http.post("/v1/understand", json=STOP)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert (served.http.get("/ready").status_code, served.http.get("/health").status_code) == (503, 200)
    wait_until(lambda: served.http.post("/v1/understand", json=STOP).status_code == 200)


def test_a_stalled_upload_times_out(serve, half_sent, wav):
    with half_sent(serve(idle_timeout_s=0.5).port, wav("stop")) as connection:
        assert b" 408 " in connection.recv(1000)


def test_a_port_in_use_is_one_line(run_entendre, tone_model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        finished = run_entendre("serve", tone_model, "--port", taken.getsockname()[1])
    assert finished.returncode == 2
    assert re.fullmatch(r"error: cannot listen on .* in use\n", finished.stderr)


def test_sigterm_finishes_the_work_in_flight_and_no_words_are_logged(tone_model, half_sent, wav, pcm, request):
    command = [sys.executable, "-m", "entendre", "serve", tone_model, "--port", "0"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    request.addfinalizer(process.kill)
    port = int(process.stdout.readline().rpartition(":")[2])
    audio, live = wav("add zorblatt to my list"), pcm("set a timer for two minutes").tobytes()
    half_sent(port, audio).close()
    with half_sent(port, audio) as upload, connect(f"ws://127.0.0.1:{port}/v1/stream") as stream:
        stream.send(live[:40_000])
        assert json.loads(stream.recv())["type"] == "speech_started"
        process.send_signal(signal.SIGTERM)
        assert "Stopping" in process.stdout.readline()
        assert httpx2.post(f"http://127.0.0.1:{port}/v1/understand", json=STOP, trust_env=False).status_code == 503
        upload.sendall(audio[1:])
        assert b'"value":"zorblatt"' in upload.makefile("rb").read()
        stream.send(live[40_000:] + bytes(40_000))
        assert json.loads(stream.recv())["intent"] == "StartTimer"
        with pytest.raises(ConnectionClosed, match="1012"):
            stream.recv()
    assert (process.communicate()[0], process.returncode) == ("", 0)
