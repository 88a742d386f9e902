"""Wyoming, Home Assistant's protocol: speech to text, and text to intent."""

import asyncio
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib.metadata import version
from typing import Any

import numpy as np
from pydantic import BaseModel, Field
from wyoming import info
from wyoming.asr import Transcript
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.intent import Entity, Intent, IntentsStart, IntentsStop, NotRecognized

from entendre.audio.formats import MAX_RATE, MIN_RATE
from entendre.audio.live import PcmReader
from entendre.errors import InputError, LimitError
from entendre.serve.errors import CLIENT_ERRORS, describe_error
from entendre.serve.options import MAX_FIELD_BYTES, MEGABYTE
from entendre.serve.schemas import EchoedModel
from entendre.serve.service import Service

_BLOCK_S = 10  # of audio, between checks that the client is still connected


class _AudioFormat(BaseModel):
    rate: int = Field(ge=MIN_RATE, le=MAX_RATE)
    width: int
    channels: int


class _TextRequest(EchoedModel):
    text: str
    context: dict[str, Any] | None = None


class _BoundedReader:
    """The library reads as many bytes as an event claims to have."""

    def __init__(self, reader: asyncio.StreamReader, max_bytes: float) -> None:
        self.readline, self._reader, self._max_bytes = reader.readline, reader, max_bytes

    async def readexactly(self, count: int) -> bytes:
        if count > self._max_bytes:
            raise OverflowError  # the library would take a LimitError, being a ValueError, for the end of the stream
        return await self._reader.readexactly(count)


class WyomingConnection:
    """One client. It holds a queue slot from a request's first event to its answer."""

    def __init__(self, service: Service, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._service, self._writer = service, writer
        self._reader: Any = _BoundedReader(reader, MAX_FIELD_BYTES)
        self._is_disconnected = lambda: reader.at_eof() or writer.is_closing()

    async def serve(self) -> None:
        with closing(self._writer), suppress(ConnectionError, EOFError):
            try:
                while True:
                    for response in await self._handle_event(await self._read()):
                        await self._write(response)
            except CLIENT_ERRORS as error:
                details = describe_error(error)[1]
                await self._write(Error(details["message"], details["code"]).event())

    async def _write(self, event: Event) -> None:
        with self._service.idle_connections.track(self._writer.transport):
            await async_write_event(event, self._writer)

    async def _read(self) -> Event:
        try:
            with self._service.idle_connections.track(self._writer.transport):
                event = await async_read_event(self._reader)
        except OverflowError:
            raise LimitError(f"an event is larger than the limit of {MAX_FIELD_BYTES / MEGABYTE:g} MB") from None
        except (AttributeError, KeyError, TypeError, RecursionError):
            raise InputError("not a Wyoming event") from None
        if event is None:
            raise EOFError
        return event

    async def _handle_event(self, event: Event) -> list[Event]:
        match event.type:
            case "describe":
                return [_build_info(self._service).event()]
            case "ping":
                return [Event("pong", event.data)]
            case "audio-start" | "audio-chunk":
                with self._service.admit("socket"):
                    return [await self._transcribe(event)]
            case "recognize" | "transcript":  # Home Assistant's conversation agent sends the second
                with self._service.admit("socket"):
                    return await self._service.run_live(self._recognize, _TextRequest.model_validate(event.data))
        return []  # the protocol asks that other events be dropped

    async def _transcribe(self, event: Event) -> Event:
        service, stated = self._service, _AudioFormat.model_validate(event.data)
        pcm, data = PcmReader(stated.width, stated.channels), bytearray()
        while event.type != "audio-stop":
            if event.type == "audio-chunk":
                if _AudioFormat.model_validate(event.data) != stated:
                    raise InputError("the audio changes its format midway")
                data += event.payload or b""
                service.check_duration(len(data) / (stated.rate * stated.width * stated.channels))
                if len(data) > service.options.max_upload_mb * MEGABYTE:
                    raise LimitError(f"the audio is larger than the limit of {service.options.max_upload_mb:g} MB")
            event = await self._read()

        block_size = _BLOCK_S * stated.rate * stated.width * stated.channels

        def read_blocks() -> Iterator[np.ndarray]:
            for start in range(0, len(data), block_size):
                if start and self._is_disconnected():
                    raise EOFError
                samples = pcm.feed(bytes(data[start : start + block_size]))
                service.metrics.audio_seconds.inc(len(samples) / stated.rate)
                yield samples

        def transcribe() -> str:
            home_model = service.home_model
            results = list(home_model.speech_model.utterances(read_blocks(), stated.rate))
            if not results and len(data) <= block_size:  # voice detection can miss a short word
                samples = PcmReader(stated.width, stated.channels).feed(bytes(data))
                results = list(home_model.speech_model.results(samples, stated.rate))
            return home_model.transcript_writer.write(results)

        return Transcript(await service.run_live(transcribe), language=service.model.settings.language).event()

    def _recognize(self, request: _TextRequest) -> list[Event]:
        home_model, context = self._service.home_model, request.context
        area = home_model.home.find_area(context or {})
        result = home_model.model.parse(request.text, context=(context or {}) | {"area": area})
        commands = (result, *result.additional_commands)
        if not all(command.intent for command in commands):
            return [NotRecognized(home_model.model.schema.rejection_response, context).event()]
        # Home Assistant renders the response template, with the states that only it knows.
        events = [
            Intent(
                str(own.intent), [Entity(slot.name, slot.value) for slot in own.slots], own.response, context
            ).event()
            for own in commands
        ]
        return events if len(events) == 1 else [IntentsStart(context).event(), *events, IntentsStop(context).event()]


def _build_info(service: Service) -> info.Info:
    common: dict[str, Any] = {
        "attribution": info.Attribution("Entendre", ""),
        "installed": True,
        "version": version("entendre"),
    }
    model = {
        "name": service.name,
        "description": service.name,
        "languages": [service.model.settings.language],
        **common,
    }
    program = {"name": "entendre", "description": "Words, intent and slots from speech", **common}
    return info.Info(
        asr=[info.AsrProgram(models=[info.AsrModel(**model)], **program)],
        intent=[info.IntentProgram(models=[info.IntentModel(**model)], **program)] if service.intents else [],
    )
