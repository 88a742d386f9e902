import os

import pytest

# Every Python process of the cluster notes, and refuses, any use of a host other than loopback.
LOOPBACK_ONLY = """
import sys

def check(event, arguments):
    address = {"socket.connect": arguments[1:2], "socket.getaddrinfo": [arguments]}.get(event)
    if address and isinstance(address[0], tuple) and address[0][0] not in ("127.0.0.1", "::1", "localhost", "", None):
        open(__file__ + ".outside", "w").write(str(address))
        raise OSError("not loopback")

sys.addaudithook(check)
"""


@pytest.fixture
def on_loopback(tmp_path):
    """An environment for a command that starts Ray."""
    (tmp_path / "sitecustomize.py").write_text(LOOPBACK_ONLY)
    yield os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))}
    assert not (tmp_path / "sitecustomize.py.outside").exists()
