"""Idle connections, disconnected clients, the log and the limits on a request."""

import io
import json
import logging
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import numpy as np
import pytest
import soundfile

from entendre.serve import service
from entendre.serve.log_limit import MAX_RECORDS_PER_WINDOW, WINDOW_S, RateLimitFilter

STOP = {"text": "stop"}
HEALTH_REQUEST = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
LONG_AUDIO_S = 120


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=60)


def read_until_closed(connection):
    received = b""
    with suppress(ConnectionResetError):
        while chunk := connection.recv(2**16):
            received += chunk
    return received


def test_idle_connections_are_closed(serve):
    served = serve(idle_timeout_s=0.5)
    cases = [
        (served.port, b""),
        (served.port, HEALTH_REQUEST[:25]),
        (served.port, HEALTH_REQUEST + HEALTH_REQUEST[:25]),
        (served.wyoming_port, b'{"type": "desc'),
    ]
    with ExitStack() as stack:
        connections = [stack.enter_context(connect(port)) for port, _ in cases]
        for connection, (_, sent) in zip(connections, cases, strict=True):
            connection.sendall(sent)
        assert [read_until_closed(connection).count(b"200 OK") for connection in connections] == [0, 0, 1, 0]


def test_the_oldest_idle_connection_is_closed_at_the_limit_and_requests_are_served(serve, half_sent, wav):
    served, audio = serve(idle_timeout_s=600), wav("stop")
    served.server.service.idle_connections.max_count = 4
    with half_sent(served.port, audio) as upload, ExitStack() as stack:
        connections = [stack.enter_context(connect(served.port)) for _ in range(20)]
        assert served.http.get("/health").status_code == 200
        assert [read_until_closed(connection) for connection in connections[:16]] == [b""] * 16
        upload.sendall(audio[1:])
        assert b'"intent":"Stop"' in read_until_closed(upload)


@pytest.fixture
def paused_upload(serve, half_sent, monkeypatch):
    """A one-worker server whose job on a long upload is paused in its first block until `resume` is set."""
    served, started, resume = serve(workers=1), threading.Event(), threading.Event()
    check_duration = service.Service.check_duration

    def pause(self, seconds):
        started.set()
        assert resume.wait(60)
        check_duration(self, seconds)

    monkeypatch.setattr(service.Service, "check_duration", pause)
    soundfile.write(file := io.BytesIO(), np.zeros(LONG_AUDIO_S * 8000), 8000, format="FLAC")
    with half_sent(served.port, file.getvalue()) as connection:
        connection.sendall(file.getvalue()[1:])
        assert started.wait(60)
        yield served, connection, resume
        resume.set()


def get_metric(served, name, **labels):
    return served.server.service.metrics.registry.get_sample_value(name, labels)


def test_a_disconnect_cancels_running_and_queued_work(paused_upload, half_sent, wav, wait_until):
    served, connection, resume = paused_upload
    connection.close()
    with half_sent(served.port, audio := wav("stop")) as queued:
        queued.sendall(audio[1:])
    wait_until(lambda: get_metric(served, "entendre_requests_total", route="/v1/understand", status="499") == 1)
    resume.set()
    wait_until(lambda: get_metric(served, "entendre_requests_total", route="/v1/understand", status="499") == 2)
    assert get_metric(served, "entendre_audio_seconds_total") < LONG_AUDIO_S / 4
    assert served.http.post("/v1/understand", json=STOP).status_code == 200


def test_a_short_request_overtakes_a_long_upload(paused_upload, wait_until, monkeypatch):
    served, connection, resume = paused_upload
    decoded_s, parse = [], type(served.model).parse

    def record_progress(*arguments, **options):
        decoded_s.append(get_metric(served, "entendre_audio_seconds_total"))
        return parse(*arguments, **options)

    monkeypatch.setattr(type(served.model), "parse", record_progress)
    with ThreadPoolExecutor(1) as client:
        response = client.submit(served.http.post, "/v1/understand", json=STOP)
        wait_until(lambda: served.server.service._workers._semaphore._waiters)
        resume.set()
        assert response.result().json()["intent"] == "Stop"
    assert decoded_s[0] < LONG_AUDIO_S / 2
    assert b"200 OK" in read_until_closed(connection)


def test_the_log_is_rate_limited():
    rate_limit = RateLimitFilter()
    times = [1000.0] * 500 + [1000.0 + WINDOW_S]
    records = [logging.makeLogRecord({"msg": "accept failed", "created": created}) for created in times]
    messages = [record.getMessage() for record in records if rate_limit.filter(record)]
    notice = "Log rate limit: dropping errors for up to 60 s"
    assert messages == ["accept failed"] * MAX_RECORDS_PER_WINDOW + [notice, "accept failed"]


def test_phrases_are_limited_by_their_spoken_length(served):
    response = served.http.post("/v1/understand", json=STOP | {"lists": {"room": ["7" * 200] * 5000}})
    assert response.status_code == 413
    assert "spelt out" in response.json()["error"]["message"]


@pytest.mark.parametrize("depth", [40, 900, 20_000])
def test_deeply_nested_json_is_refused(served, depth):
    value = "[" * depth + "]" * depth
    bodies = {
        "/v1/manifest-row": {"id": "a", "audio": "a.wav", "text": "go", "slots": [{"name": "n", "value": "VALUE"}]},
        "/v1/understand": STOP | {"lists": {"room": {"attic": "VALUE"}}},
    }
    for route, body in bodies.items():
        content = json.dumps(body).replace('"VALUE"', value)
        response = served.http.post(route, content=content, headers={"content-type": "application/json"})
        assert response.status_code in (400, 413)
