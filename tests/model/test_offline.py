"""Running a model opens no connection, and leaves no telemetry files."""

import os
import subprocess
import sys

PROGRAM = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and print(event))
import entendre
print(type(entendre.load(sys.argv[1]).understand(sys.argv[2])).__name__)
"""


def test_running_a_model_opens_no_socket_and_leaves_the_home_directory_empty(tone_model, demo_folder, tmp_path):
    # A minimal environment: ONNX Runtime also disables its telemetry when it sees a CI variable.
    environment = {"HOME": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", PROGRAM, tone_model, demo_folder / "1-lights.opus"]
    assert subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout == "Result\n"
    assert not list(tmp_path.iterdir())
