import io
import logging

import pytest

from entendre.errors import EntendreError, InputError
from entendre.runtime import progress
from entendre.runtime.onnx import open_network
from entendre.runtime.terminal import EscapingWriter, TerminalConsole


def test_text_is_escaped_and_styles_are_not():
    stream = EscapingWriter(raw := io.StringIO())
    print("a\x1b]0;title\x07\rb\tc", file=stream)
    assert raw.getvalue() == "a\\x1b]0;title\\x07\\x0db\tc\n"
    TerminalConsole(file=stream, force_terminal=True, color_system="standard").print("x\x1b[2J", style="bold")
    assert raw.getvalue().endswith("\x1b[1mx\\x1b[2J\x1b[0m\n")


def test_a_path_in_a_progress_bar_is_not_markup(monkeypatch, caplog):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "console", TerminalConsole(file=(raw := io.StringIO()), force_terminal=True))
    caplog.set_level(logging.INFO, "entendre")
    assert list(progress.track([1], "Reading a[/b]")) == [1]
    assert "a[/b]" in raw.getvalue()


def test_a_failed_allocation_is_not_blamed_on_the_model(monkeypatch, tmp_path):
    def fail_allocation(*_, **__):
        raise RuntimeError("Exception during initialization: std::bad_alloc")

    monkeypatch.setattr("onnxruntime.InferenceSession", fail_allocation)
    with pytest.raises(EntendreError, match="not enough memory") as caught:
        open_network(tmp_path / "encoder.onnx")
    assert not isinstance(caught.value, InputError)
