"""`Model.stream` over a WebSocket: PCM in binary messages, JSON both ways in text messages."""

import asyncio
import time
from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from starlette import status
from starlette.types import Message

from entendre.audio import SAMPLE_RATE
from entendre.audio.live import PcmReader
from entendre.errors import InputError
from entendre.model.events import Event, serialise_event
from entendre.model.stream import Stream
from entendre.nlu.options import StreamOptions
from entendre.serve.access import BEARER
from entendre.serve.errors import CLIENT_ERRORS, describe_error
from entendre.serve.parameters import decode_parameters, merge_parameters
from entendre.serve.schemas import ClientOptions
from entendre.serve.service import Service

router = APIRouter()

_POLL_INTERVAL_S = 0.2  # how often an idle socket checks whether the server is stopping


class Control(ClientOptions, StreamOptions):
    type: Literal["start", "expect", "end"]
    sample_rate: int = SAMPLE_RATE
    channels: int = 1  # interleaved


@router.websocket("/v1/stream")
async def stream(socket: WebSocket) -> None:
    offered = socket.scope.get("subprotocols", ())
    await socket.accept(BEARER if BEARER in offered else None)
    with suppress(WebSocketDisconnect):
        try:
            await socket.close(await _StreamConnection(socket).run())
        except CLIENT_ERRORS as error:
            await socket.send_json({"type": "error", "error": describe_error(error)[1]})
            await socket.close(status.WS_1008_POLICY_VIOLATION)


class _StreamConnection:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket
        self._service: Service = socket.app.state.service
        query = decode_parameters(socket.query_params.multi_items())
        self._start = Control.model_validate(merge_parameters(Control.model_fields, [("type", "start")], query))
        self._pcm = PcmReader()
        self._stream: Stream | None = None

    async def run(self) -> int:
        """Serve messages, and return the code to close with."""
        while message := await self._receive():
            if message.get("text") is None:
                await self._send(await self._service.run_live(self._feed, message["bytes"]))
            elif (control := Control.model_validate_json(message["text"])).type == "end":
                if control.model_fields_set != {"type"}:
                    raise InputError("an end message takes no options; put them in the start message")
                await self._send(await self._service.run_live(self._stream.finish) if self._stream else [])
                await self._socket.send_json({"type": "end"})
                return status.WS_1000_NORMAL_CLOSURE
            elif control.type == "expect":
                if control.model_fields_set - {"type", "expected_slot"}:
                    raise InputError("an expect message takes only expected_slot")
                await self._service.run_live(self._expect_slot, control.expected_slot)
            elif self._stream:
                raise InputError("start must come once, before any audio")
            else:
                self._start = self._start.model_copy(
                    update={name: getattr(control, name) for name in control.model_fields_set}
                )
                await self._service.run_live(self._feed, b"")  # so that bad settings are refused now
        return status.WS_1012_SERVICE_RESTART

    async def _receive(self) -> Message | None:
        """The next message; or None if the server is stopping, once the speaker has finished."""
        idle_timeout_s = self._service.options.idle_timeout_s
        deadline = time.monotonic() + idle_timeout_s
        while not self._service.stopping or (self._stream and self._stream.hears_speech):
            with suppress(TimeoutError):
                async with asyncio.timeout(_POLL_INTERVAL_S):
                    message = await self._socket.receive()
                if message["type"] == "websocket.disconnect":
                    raise WebSocketDisconnect
                return message
            if time.monotonic() > deadline:
                raise InputError(f"WebSocket idle timeout: no message within idle_timeout_s={idle_timeout_s:g}")
        return None

    def _expect_slot(self, name: str | None) -> None:
        self._feed(b"")  # starts the stream
        assert self._stream
        self._stream.expect_slot(name)

    def _feed(self, chunk: bytes) -> list[Event]:
        if self._stream is None:
            options = self._start.model_dump(include=set(StreamOptions.model_fields))
            self._pcm = PcmReader(channels=self._start.channels)
            self._stream = self._start.customise_model(self._service.model).stream(self._start.sample_rate, **options)
            self._stream.feed(self._pcm.feed_channels(b""))  # its shape gives the channel count
        samples = self._pcm.feed_channels(chunk)
        self._service.metrics.audio_seconds.inc(len(samples) / self._start.sample_rate)
        return self._stream.feed(samples)

    async def _send(self, events: list[Event]) -> None:
        for event in events:
            await self._socket.send_json(serialise_event(event))
