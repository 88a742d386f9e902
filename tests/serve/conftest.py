"""Real servers on loopback."""

import io
import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx2
import numpy as np
import pytest
import soundfile

from entendre.serve.options import ServerOptions
from entendre.serve.server import Server


class Running:
    def __init__(self, server):
        self.server, self.model = server, server.service.model
        self.port = server.http_socket.getsockname()[1]
        self.wyoming_port = server.wyoming_socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.stream_url = f"ws://127.0.0.1:{self.port}/v1/stream"
        self.http = httpx2.Client(base_url=self.url, timeout=60, trust_env=False)


@contextmanager
def running(folder, **options):
    server = Server(folder, ServerOptions(port=0, wyoming_port=0, **options))
    thread = threading.Thread(target=server.run, args=([server.http_socket],))
    thread.start()
    served = Running(server)
    try:
        with served.http:
            yield served
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def served(tone_model):
    with running(tone_model) as served:
        yield served


@pytest.fixture
def serve(tone_model):
    """Start a server with other options."""
    with ExitStack() as servers:
        yield lambda folder=tone_model, **options: servers.enter_context(running(folder, **options))


@pytest.fixture(scope="session")
def pcm(say):
    """Sentences as 16-bit samples, with a pause between them."""
    return lambda *texts, pause_s=1.5: np.concatenate(
        [(np.pad(say(text), (0, round(pause_s * 16_000) * (len(texts) > 1))) * 20_000).astype("<i2") for text in texts]
    )


@pytest.fixture(scope="session")
def encode_wav():
    def encode(samples):
        soundfile.write(file := io.BytesIO(), samples, 16_000, format="WAV")
        return file.getvalue()

    return encode


@pytest.fixture(scope="session")
def wav(pcm, encode_wav):
    return lambda *texts, **options: encode_wav(pcm(*texts, **options))


@pytest.fixture(scope="session")
def half_sent():
    """A connection that has a place in the queue, and has sent a request's headers and the first byte of its body."""

    def connect(port, body):
        connection = socket.create_connection(("127.0.0.1", port), timeout=60)
        headers = f"Host: localhost\r\nContent-Length: {len(body)}\r\nExpect: 100-continue\r\nConnection: close"
        connection.sendall(f"POST /v1/understand HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert b"100 Continue" in connection.recv(1000)
        connection.sendall(body[:1])
        return connection

    return connect


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait
