import numpy as np
import pytest
import soundfile


@pytest.fixture
def write(tmp_path):
    """Write text or bytes under the test's folder, and give the path."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def record(write):
    """Write a silent recording, and give the path."""

    def record(name, seconds=10.0, channels=1):
        soundfile.write(path := write(name, b""), np.zeros((int(8000 * seconds), channels)), 8000)
        return path

    return record
